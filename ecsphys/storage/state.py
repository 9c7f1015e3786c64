"""Everything that the kernels know about one world, behind one pointer."""

from typing import Annotated

from ecsphys.geometry.packed import Aabb, Geometry, Vertex
from ecsphys.jit import Array, Ref, Row, Table, Vec, i32, inner, view
from ecsphys.storage.bodies import DYNAMIC, KINEMATIC, Awake, Body, Fixture, Island, WrappedPose
from ecsphys.storage.contacts import (
    EVENT_TYPES,
    ActiveContact,
    Contact,
    ContactEvent,
    SortItem,
    ToiPair,
)
from ecsphys.storage.joints import ActiveJoint, Joint
from ecsphys.storage.targets import KinematicTarget, TimedForce
from ecsphys.storage.trees import Tree
from ecsphys.storage.work_queue import WorkQueue
from ecsphys.storage.workspace import Workspace

CCD_OFF, CCD_SPECULATIVE, CCD_BULLETS, CCD_STATIC, CCD_ALL = range(5)
RIGID_OFF, RIGID_AUTO, RIGID_ALWAYS = range(3)
LISTENER_BITS = 63
"""The bits of a fixture's `listener_bits`: all of an int64 but its sign."""


class StepSettings(Row):
    """The world's `Settings`, by the same names."""

    dt: float
    substeps: int
    sleep: bool
    ccd: int
    rigid: int
    recycle_distance: float
    slop: float
    speculative_distance: float
    contact_damping_ratio: float
    push_speed: float
    joint_hertz: float
    joint_damping_ratio: float
    restitution_threshold: float
    sleep_speed: float
    sleep_time: float
    max_speed: float
    max_spin: float


class ListenerMasks(Row):
    """What Python wants to hear or decide."""

    # For each event type and listener bit, the bits of which the other fixture must have one.
    # Every fixture counts as having bit 0.
    partners: Annotated[Array[int], EVENT_TYPES * LISTENER_BITS]
    wants: Annotated[Array[bool], EVENT_TYPES]  # whether anything listens for each
    hit_speed: float  # the least `min_speed` of the hit listeners
    asks_pairs: bool  # a hook filters pairs
    mixes: bool  # a plugin mixes materials
    rules_sleep: bool  # a plugin's rule says which bodies are still
    tracks_sleep: bool  # a hook is told of sleeping or waking


class State(Row):
    bodies: Table[Body]
    wrapped_poses: Table[WrappedPose]  # by body
    fixtures: Table[Fixture]
    fat_boxes: Table[Aabb]  # by fixture
    old_fat_boxes: Table[Aabb]  # as the last pair search saw them
    geometry: Table[Vertex]  # `Geometry` records, end to end
    contacts: Table[Contact]  # row 0 has no points, and fills empty lanes
    buckets: Table[i32]  # of the contacts' hash table
    joints: Table[Joint]
    islands: Table[Island]
    static_tree: Ref[Tree]
    kinematic_tree: Ref[Tree]
    dynamic_tree: Ref[Tree]

    # Only these lists are walked in a step.
    awake: Table[Awake]
    active: Table[ActiveContact]
    active_joints: Table[ActiveJoint]
    timed_forces: Table[TimedForce]
    kinematic_targets: Table[KinematicTarget]
    moved: Table[i32]  # the move buffer: fixtures with a new fat box
    sleep_changed: Table[i32]  # bodies that slept or woke
    events: Table[ContactEvent]

    # Whether each run of the active list may have a watched entry. It follows the listeners.
    watched_runs: Table[bool]

    # Scratch, empty of meaning between calls.
    index_buffer: Table[i32]
    sort_buffer: Table[SortItem]
    toi_pairs: Table[ToiPair]
    event_buffer: Table[ContactEvent]
    work: Ref[Workspace]
    queue: Ref[WorkQueue]

    settings: StepSettings
    listener_masks: ListenerMasks
    gravity: Vec
    origin: Vec  # the sum of all shifts
    bounds: Aabb  # of the world, if it is `bounded`
    bounded: bool
    detect_only: bool  # the world has no solver

    step: int
    detections: int  # a count of detection passes
    serial: int  # the last one given out
    free_contact: int  # the first free row; 0 if there is none
    free_island: int  # likewise, but NONE if there is none
    contact_count: int
    touching_count: int
    island_count: int
    awake_kinematics: int
    dynamic_sensors: int  # how many sensor fixtures the dynamic tree has
    greatest_inverse_mass: float  # that any body has had

    # Messages from the kernels to the systems.
    edited: bool  # game code changed something that detection must see
    boxes_stale: bool  # bodies have moved, and their boxes have yet to follow
    needs_filter: bool  # some contact may have the flag of this name
    needs_mix: bool  # likewise
    fast_count: int  # of bodies
    recycled_count: int  # of contacts
    speed_limited_entity: int  # an entity that reached the speed limit
    deep_overlap: bool  # some contact may have a `withheld_depth`
    diverged: bool  # some body blew up


@inner
def geometry_of(s: State, fixture: Fixture) -> Geometry:
    return view(Geometry, s.geometry[fixture.geometry])


@inner
def tree_of(s: State, kind: int) -> Tree:
    if kind == DYNAMIC:
        return s.dynamic_tree
    return s.kinematic_tree if kind == KINEMATIC else s.static_tree
