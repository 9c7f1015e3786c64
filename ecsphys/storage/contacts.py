"""The pair table: a contact for every two fixtures whose enlarged boxes overlap."""

from typing import Annotated, ClassVar

from ecsphys.jit import Array, Row, Vec, Vec32, f32, i32

NO_POINT = 1e30
"""The separation of a point that is not there."""

OVERFLOW = 63
"""The colour of constraints on a body that has used all the others. They are solved one by one."""

# What listeners can ask to be told.
BEGIN = 0
END = 1
HIT = 2
PRE_SOLVE = 3
POST_SOLVE = 4
PERSIST = 5
EVENT_TYPES = 6

# Why a contact ended.
REASONS = ("parted", "despawned", "removed", "filtered", "disabled", "outside", "changed")
PARTED, DESPAWNED, REMOVED, FILTERED, DISABLED, OUTSIDE, CHANGED = range(len(REASONS))


class SolverManifold(Row):
    """What the solver reads. Anchors go from each centre of mass, and keep their direction."""

    normal: Vec32
    friction: f32
    tangent_speed: f32
    anchor_a: Annotated[Array[Vec32], 2]
    anchor_b: Annotated[Array[Vec32], 2]
    separation: Annotated[Array[f32], 2]
    restitution: f32
    rolling_resistance: f32


class Impulses(Row):
    """What the solver writes. The first four are one sub-step's impulses, for warm starting."""

    normal: Annotated[Array[f32], 2]
    tangent: f32
    rolling: f32
    total: f32
    total_tangent: f32
    approach: f32
    deferred_bounce_speed: (
        f32  # the speed of an impact that was stopped from afar and has yet to bounce
    )


class RecycleCache(Row):
    """How things stood when the manifold was computed."""

    wrapped_offset: Vec32  # of B less that of A
    angle_a: f32
    angle_b: f32
    offset: Vec32  # from A's centre to B's
    tolerance: f32  # how far the shapes may move from there; negative if there is no manifold
    signed_extent: f32  # of the shape whose motion is measured; negative if that is A
    radii: Annotated[Array[f32], 2]
    separation: Annotated[Array[f32], 2]


class Contact(Row):
    WHOLE_LINES: ClassVar[bool] = True

    # The first cache line is all that a pair with no points needs.
    bodies: Annotated[Array[i32], 2]
    fixtures: Annotated[Array[i32], 2]
    cache: RecycleCache

    manifold: SolverManifold
    impulses: Impulses

    count: i32
    colour: i32  # NONE unless it links its bodies
    frame: i32  # the side in whose frame motion is measured
    entry: i32  # in the active list
    was_touching: bool  # as last announced
    is_touching: bool  # as the narrowphase now finds
    in_graph: bool  # it has points that hold the bodies apart
    solvable: bool  # the solver should take it
    sensor: bool
    detect_only: bool  # two segments
    grazing: bool
    one_way: bool
    passing_one_way: bool  # through a one-way fixture
    swept_sensor: bool  # swept over a sensor in this step
    pair_rejected: bool  # by a pair filter
    manifold_rejected: bool  # by a penetration or manifold filter
    overridden: bool  # by pre_solve
    needs_filter: bool
    needs_mix: bool
    boxes_disjoint: bool  # its boxes no longer overlap

    key: int  # both fixtures' serials; 0 in a free row
    chain: i32  # the next contact in its hash bucket
    ids: Annotated[Array[i32], 2]
    next: Annotated[Array[i32], 2]  # an edge is twice the row, plus the side
    previous: Annotated[Array[i32], 2]
    friction: f32  # as mixed, before pre_solve
    restitution: f32
    tangent_speed: f32
    withheld_depth: f32  # how much of an overlap that it began with is still kept from the solver
    began: int  # the step in which it began to touch


class ActiveContact(Row):
    """An entry in the list of contacts that need work, so that most passes skip the big table."""

    contact: i32
    bucket: i32  # twice its colour, plus one for a single point; NONE if it is not to be solved
    edited: bool  # it must be looked at before the next solve
    seen: bool  # by the latest narrowphase pass
    changed: bool  # the graph has yet to follow
    idle: bool  # it has no points, and does not touch
    stable: bool  # it touches and is solid, and only its gap and load can change that
    recycled: bool
    wanted: bool  # by a plugin's narrowphase
    solved: bool
    deep_overlap: bool  # its contact has a `withheld_depth` overlap
    watched: bool  # by a listener, for a hit or pre_solve


class SortItem(Row):
    """Something to sort."""

    key: int
    first: i32
    second: i32


class ContactEvent(Row):
    """A contact as listeners see it: a copy, so that it stays valid."""

    event_type: i32
    a: i32
    b: i32
    reason: i32
    contact: i32
    count: i32
    touching: bool
    sensor: bool
    recycled: bool
    normal: Vec32
    points: Annotated[Array[Vec], 2]
    separations: Annotated[Array[f32], 2]
    normal_impulse: f32
    tangent_impulse: f32
    approach_speed: f32
    friction: f32
    restitution: f32
    tangent_speed: f32
    key: int


class ToiPair(Row):
    """Two fixtures whose sweeps may meet, with the older one first."""

    a: i32
    b: i32
    hit: bool
    sensor: bool
    fraction: float
    point: Vec
    normal: Vec
