"""Bodies, their fixtures and their islands. Rows keep their place for life."""

from typing import Annotated, ClassVar

from ecsphys.jit import Array, Row, Vec, Vec32, f32, i32

NONE = -1
"""No row."""

# Kinds of body.
STATIC = 0
KINEMATIC = 1
DYNAMIC = 2

# A body's two lists of edges.
CONTACTS = 0
JOINTS = 1

# The first solver indices belong to no body. Every body that is not awake reads from `AT_REST`,
# which stays zero, and bodies that constraints cannot move write to `DISCARD`, a cache line away.
# The awake bodies start at the next block of eight lanes.
AT_REST = 0
DISCARD = 4
FIRST_AWAKE = 8


class BodyOptions(Row):
    """What a `RigidBody` asks for."""

    PACKED: ClassVar[bool] = True

    kind: i32
    bullet: bool
    can_sleep: bool
    fixed_rotation: bool
    fixed_translation: bool
    gravity_scale: f32
    linear_damping: f32
    angular_damping: f32
    enabled: bool
    all_contacts: bool  # it is told of static and kinematic bodies, even if it is kinematic
    has_center_of_mass: bool
    center_of_mass: Vec
    mass: float  # 0 to take it from the fixtures, like the inertia
    inertia: float


class BodyDef(Row):
    """How a body starts."""

    PACKED: ClassVar[bool] = True

    entity: int
    position: Vec
    angle: float
    velocity: Vec
    spin: float
    asleep: bool
    options: BodyOptions


class Body(Row):
    WHOLE_LINES: ClassVar[bool] = True

    center: Vec  # of mass
    angle: float  # never wrapped
    rotation: Vec  # the cosine and sine of the angle
    solver_index: i32  # in the awake list and the solver's tables; AT_REST if it is not awake
    fast: bool  # it moves more than half its `min_extent` in a step, so it could tunnel
    has_force: bool  # whether `force` or `last_force` may be other than zero
    announced_asleep: bool  # as the sleep and wake hooks were last told
    sleep_changed: bool  # listed in `State.sleep_changed`, which may outlast the body
    velocity: Vec

    spin: float  # the angular velocity
    position: Vec  # of the origin
    previous_center: Vec  # before the last step, for sweeps and for drawing
    previous_angle: float
    inverse_mass: f32
    inverse_inertia: f32
    max_extent: f32  # from the centre of mass to the farthest point
    min_extent: f32  # of the thinnest fixture, from its centroid; at least the slop

    local_center: Vec  # the centre of mass in the body's frame
    still_time: f32  # how long it has been slow enough to sleep
    fat_box_clearance: f32  # how far it can move before a fixture might leave its fat box
    first_fixture: i32
    island: i32  # NONE unless it is dynamic and enabled
    options: BodyOptions

    colours: Annotated[Array[int], 2]  # a bit for each that its contacts, or joints, have taken
    first_edge: Annotated[Array[i32], 2]  # of its CONTACTS, and of its JOINTS
    edge_count: Annotated[Array[i32], 2]
    island_next: i32  # an island's bodies form a ring
    island_previous: i32

    force: Vec  # gathered for the next step
    torque: float
    last_force: Vec32  # as applied in the last step
    last_torque: f32
    spawned_asleep_pass: i32  # the low bits of the detection pass for which it was spawned asleep
    mass: float
    inertia: float
    entity: int  # 0 in a free row


class WrappedPose(Row):
    """A body's pose modulo `recycling.PERIOD`, so that float32 is exact enough anywhere."""

    center: Vec32
    angle: f32
    motion: f32  # of its farthest point in the last step; negative if it is fast


class Awake(Row):
    """An entry in the awake list, with what later stages want to know without reading the body."""

    body: i32
    kinematic: bool
    ready_to_sleep: bool
    fast: bool
    left_fat_box: bool  # it may have, since its `fat_box_clearance` is used up


class Material(Row):
    """What a `Fixture` asks for."""

    PACKED: ClassVar[bool] = True

    category: int
    mask: int
    group: i32
    sensor: bool
    custom_filter: bool  # its filter has a part that only Python can answer
    density: float
    friction: f32
    restitution: f32
    tangent_speed: f32
    rolling_resistance: f32


class Fixture(Row):
    """One convex part. A chain has a row for each link, all with the same `owner`."""

    body: i32  # NONE in a free row
    geometry: i32  # its first cell in `State.geometry`
    next: i32  # of the same body
    owner: i32  # the row of its first part, by which Python knows the whole
    serial: int  # the order of creation, which orders pairs
    listener_bits: int  # a bit for each listener's filter that it matches
    max_extent: f32  # from the body's centre of mass to the farthest point of the core
    tree: i32  # the kind of body in whose tree it belongs; NONE while disabled
    one_way: Vec32  # in the body's frame; zero if solid from all sides
    material: Material
    box_replaced: bool  # its box has just been replaced, and is not listed yet
    # These lists may outlast the fixture, so the next one in the row inherits the flags.
    moved: bool  # in `State.moved`
    queued: Annotated[Array[bool], 3]  # in each tree's pending list


class Island(Row):
    """Dynamic bodies that touch or are joined, and so sleep together."""

    first: i32  # a body of its ring; in a free row, the next free row
    size: i32
    needs_split: bool  # it has lost a contact or a joint, so it may really be several
    diverged: bool  # its numbers blew up in this solve
    scratch_count: i32  # of its bodies ready to sleep, or of its deep overlaps; 0 between uses
    next_split: int  # the step before which it is not worth searching again
    rigid_steps: i32  # for how many more steps it is solved rigidly; see `dynamics/rigid/choice.py`
    strained_steps: i32  # for how many in a row the soft step has left it visibly out
