"""A pluggable entity-component-system framework for 2D games."""

from ecsphys import tiled
from ecsphys.collision.pairwise import (
    Distance,
    Impact,
    Manifold,
    ManifoldPoint,
    Penetration,
    distance,
    manifold,
    penetration,
    time_of_impact,
)
from ecsphys.components.appearance import Animation, Particles, Sprite, Style, Text
from ecsphys.components.collider import Collider
from ecsphys.components.filters import Filter, TypeFilter
from ecsphys.components.fixture import Fixture
from ecsphys.components.one_way import OneWay
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.errors import EcsphysError, EcsphysWarning
from ecsphys.geometry import units
from ecsphys.geometry.arcs import Ellipse, HalfEllipse, Slice
from ecsphys.geometry.base import ConvexShape, Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import decompose
from ecsphys.geometry.outlines.hull import convex_hull
from ecsphys.geometry.outlines.simplification import simplify
from ecsphys.geometry.outlines.tracing import Outline, trace_image
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.events import Contact, TimeOfImpact
from ecsphys.hooks.listeners import Subscription
from ecsphys.hooks.specs import hookimpl
from ecsphys.jit.loader import use_kernels
from ecsphys.settings import Settings
from ecsphys.systems.broadphase import BroadphaseSystem
from ecsphys.systems.ccd import CcdSystem
from ecsphys.systems.narrowphase import NarrowphaseSystem
from ecsphys.systems.pipeline import Step
from ecsphys.systems.sleep import SleepSystem
from ecsphys.systems.solver import SolverSystem
from ecsphys.tiled.reader import load_map
from ecsphys.world.group import Group
from ecsphys.world.inspection import DebugView, Stats
from ecsphys.world.world import World

__all__ = [
    "Animation",
    "Box",
    "BroadphaseSystem",
    "Capsule",
    "CcdSystem",
    "Chain",
    "Circle",
    "Collider",
    "Contact",
    "ConvexShape",
    "DebugView",
    "Distance",
    "EcsphysError",
    "EcsphysWarning",
    "Ellipse",
    "Entity",
    "Filter",
    "Fixture",
    "Group",
    "HalfEllipse",
    "Impact",
    "Manifold",
    "ManifoldPoint",
    "NarrowphaseSystem",
    "OneWay",
    "Outline",
    "Particles",
    "Penetration",
    "Polygon",
    "RegularPolygon",
    "RigidBody",
    "Segment",
    "Settings",
    "Shape",
    "SleepSystem",
    "Slice",
    "SolverSystem",
    "Sprite",
    "Stats",
    "Step",
    "Style",
    "Subscription",
    "Text",
    "TimeOfImpact",
    "Transform",
    "TypeFilter",
    "Vec2",
    "World",
    "convex_hull",
    "decompose",
    "distance",
    "hookimpl",
    "load_map",
    "manifold",
    "penetration",
    "simplify",
    "tiled",
    "time_of_impact",
    "trace_image",
    "units",
    "use_kernels",
]
