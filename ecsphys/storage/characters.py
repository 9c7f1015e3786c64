"""What the character kernels read and write.

None of it is in `State`. Each `Character` owns its `Controller`, in a world or out of one, and
saves it by name. A world's `Crowd` points to them, and is otherwise scratch.
"""

from ecsphys.geometry.packed import Aabb
from ecsphys.jit import Ref, Row, Table, Vec, i32, inner
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import SortItem

NEVER = 1e30
"""The time since something that has not happened. Adding a step leaves it as it is."""

# In place of an entity's id.
NOBODY = 0
UNKNOWN = -1  # Python assigned it, and has yet to look it up
GONE = -2  # it has no body in this world


class Controller(Row):
    # The settings, by the names that `Character` gives them.
    speed: float
    jump_height: float
    gravity: float
    acceleration: float
    air_acceleration: float
    max_fall_speed: float
    max_slope: float
    step_height: float
    snap: float
    coyote_time: float
    jump_buffer: float
    jump_cut: float
    push_force: float
    mass: float
    up: Vec
    top_down: bool

    # What the player holds. `move` is to its own right and `heading` is in the world; one is zero.
    jump: bool
    drop: bool
    move: float
    heading: Vec

    # What the last step found.
    velocity: Vec
    ground: int
    ground_body: int
    ground_normal: Vec
    wall: int
    ceiling: int
    jumped: bool
    landed: bool
    crushed: bool

    # What it remembers.
    rising: bool  # in a jump that can still be cut short
    pinned: bool  # pressed against a dynamic body that cannot give way
    since_press: float
    since_ground: float
    since_drop: float
    last_up: Vec
    left_with: float  # its speed along `last_up`; any other was assigned by the game
    carried: Vec  # the ground's velocity, whose level part is kept through a jump
    expected: Vec  # where it should be now, less the world's shifts
    foot: Vec  # from its origin to where it touches the ground
    anchor: Vec  # that point in the ground's frame
    calm: int  # the fingerprint of the surroundings in which it came to rest, or 0


class Member(Row):
    """One character of a crowd. Python fills in the first three fields."""

    controller: Ref[Controller]
    entity: int
    body: int
    fixture: int  # its solid one; NONE if it is not to be moved
    resting: bool
    disturbed: bool  # something near it has been edited
    moved: bool  # it has had its turn in this step
    motion: Vec  # in this step; until its turn, only what its ground gives it
    travel: float  # a bound on its level motion
    threat: float  # the farthest that any kinematic body near it moves in this step
    room: Aabb  # the positions for which its neighbours are all listed
    searched: Aabb  # where they were looked for
    unasked: bool  # a pair filter has yet to be asked about one of them
    first: int  # of its neighbours in `Crowd.found`
    count: int


class News(Row):
    """A member whose ground, wall or ceiling has changed, with the body of each or NONE."""

    member: i32
    ground: i32
    wall: i32
    ceiling: i32


class Neighbour(Row):
    """A fixture that a character may meet in this step."""

    fixture: int
    body: int
    roles: int
    motion: Vec  # of its centre of mass over the step
    turn: float
    # Where it is at the moment being looked at.
    position: Vec
    rotation: Vec
    box: Aabb
    holds: bool  # for a one-way fixture: the character is on its solid side


class Mover(Row):
    """The character whose turn it is."""

    neighbours: Table[Neighbour]
    fixture: int
    position: Vec  # a trial, which the body does not have yet
    rotation: Vec
    box: Aabb  # of its shape, from its position
    room: Aabb
    cut_short: bool  # it tried to leave its room
    up: Vec
    across: Vec  # to its right
    level_cosine: float  # the least `dot(normal, up)` of what it can stand on
    step_height: float
    dropping: bool
    on_ground: bool
    across_speed: float
    up_speed: float
    shoved: Vec  # how far moving things have pushed it
    wall: int  # bodies, or NONE
    ceiling: int


class Crowd(Row):
    members: Table[Member]  # oldest entity first
    member_of: Table[i32]  # by body, or NONE; it may be shorter than the body table
    order: Table[SortItem]  # members in the order of their turns
    unready: Table[i32]  # members that Python must see to
    found: Table[i32]  # every member's neighbours, end to end
    sorting: Table[SortItem]
    news: Table[News]
    mover: Ref[Mover]
    most_found: int  # for one member
    unasked: bool  # some member is


@inner
def member_of(crowd: Crowd, body: int) -> int:
    """The member that has a body, or NONE."""
    if body < 0 or body >= crowd.member_of.count:
        return NONE
    return crowd.member_of[body]
