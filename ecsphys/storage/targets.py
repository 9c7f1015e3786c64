"""What bodies have been told to do over several steps. An errand may outlast its body."""

from ecsphys.jit import Row, Vec


class TimedForce(Row):
    """A force and a torque that last."""

    body: int
    entity: int
    remaining: float
    force: Vec
    torque: float
    point: Vec  # from the body's origin, in its frame
    has_point: bool
    wakes: bool


class KinematicTarget(Row):
    """A kinematic body's way to a pose."""

    body: int
    entity: int
    remaining: float
    position: Vec
    angle: float
    turns: bool
    # As the move last set them. If the body's differ, game code has taken over.
    velocity: Vec
    spin: float
