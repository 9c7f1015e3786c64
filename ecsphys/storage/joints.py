"""The joint table."""

from typing import Annotated

from ecsphys.jit import Array, Row, i32


class Joint(Row):
    bodies: Annotated[Array[i32], 2]
    next: Annotated[Array[i32], 2]  # an edge is twice the row, plus the side
    previous: Annotated[Array[i32], 2]
    serial: int  # the order of creation; 0 in a free row
    kind: i32
    colour: i32  # NONE while a body is disabled, or neither is dynamic
    entry: i32  # in the active list
    collide: bool


class ActiveJoint(Row):
    """An entry in the list of joints that have an awake dynamic body."""

    joint: i32
    colour: i32
    kind: i32
