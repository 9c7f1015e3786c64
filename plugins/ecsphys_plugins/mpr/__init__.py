"""A narrowphase by Minkowski portal refinement (Gary Snethen's XenoCollide).

It needs only each shape's farthest point in a direction, and keeps two points where GJK with EPA
keeps a polygon.
"""

import numpy as np
from numpy.typing import NDArray

import ecsphys as ep
from ecsphys.algorithms import Registry, ShapePairs
from ecsphys_plugins.mpr.portals import penetrations

__all__ = ["Mpr"]

Pose = tuple[float, float, float]


class Mpr:
    def __init__(self) -> None:
        penetrations.prepare()

    def collide(
        self, shape_a: ep.ConvexShape, pose_a: Pose, shape_b: ep.ConvexShape, pose_b: Pose
    ) -> ep.Penetration | None:
        depths, normals = self.collide_batch(ShapePairs.of([(shape_a, pose_a, shape_b, pose_b)]))
        depth, normal = float(depths[0]), ep.Vec2(*normals[0].tolist())
        return ep.Penetration(depth, normal) if depth > 0.0 else None

    def collide_batch(self, pairs: ShapePairs) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        depths, normals = np.empty(len(pairs.starts)), np.empty((len(pairs.starts), 2))
        penetrations(pairs.vertices, pairs.starts, pairs.counts, pairs.radii, depths, normals)
        return depths, normals


@ep.hookimpl
def register_algorithms(registry: Registry) -> None:
    registry.add("narrowphase", "mpr", Mpr)
