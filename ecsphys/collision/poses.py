"""A body's pose and sweep, as the convex routines take them."""

from ecsphys.collision.convex.types import Pose, Sweep
from ecsphys.jit import inner
from ecsphys.storage.bodies import Body


@inner
def pose_of(body: Body) -> Pose:
    return Pose(body.position, body.rotation)


@inner
def sweep_of(body: Body) -> Sweep:
    return Sweep(
        body.local_center, body.previous_center, body.center, body.previous_angle, body.angle
    )
