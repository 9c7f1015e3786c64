"""What bodies have been told to do over several steps.

An entry may outlast its body, so it names the `entity` as well as the row.
"""

from ecsphys.jit import Row, Vec


class TimedForce(Row):
    """A force and a torque that last."""

    body: int
    entity: int
    remaining: float  # seconds
    force: Vec
    torque: float
    point: Vec  # from the body's origin, in its frame
    has_point: bool
    wakes: bool  # if not, it passes over a sleeping body


class KinematicTarget(Row):
    """A kinematic body's way to a pose."""

    body: int
    entity: int
    remaining: float  # seconds
    position: Vec
    angle: float
    turns: bool  # whether `angle` is part of the target
    # As steering last set them. If the body's differ, game code has taken over.
    velocity: Vec
    spin: float
