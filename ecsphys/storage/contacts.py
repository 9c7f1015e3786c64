"""Contacts: one for every two fixtures that may collide and whose fat boxes overlap."""

from typing import Annotated, ClassVar

from ecsphys.jit import Array, Row, Vec, Vec32, f32, i32

NO_POINT = 1e30
"""The separation of a point that is not there."""

ABSENT = 0.5 * NO_POINT
"""A separation above this is `NO_POINT`, however float32 has rounded it."""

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

    normal: Vec32  # from A to B
    friction: f32
    tangent_speed: f32  # of a conveyor belt
    anchor_a: Annotated[Array[Vec32], 2]
    anchor_b: Annotated[Array[Vec32], 2]
    separation: Annotated[Array[f32], 2]  # negative when overlapping
    restitution: f32
    rolling_resistance: f32


class Impulses(Row):
    """What the solver writes. Those before `step_normal` are a sub-step's, for warm starting."""

    normal: Annotated[Array[f32], 2]
    tangent: f32  # the points share one friction row
    rolling: f32
    step_normal: f32  # along the normal, over both points and the whole step
    step_tangent: f32
    approach: f32  # the speed at which the bodies were closing
    deferred_bounce_speed: f32  # of an impact that a speculative point stopped, yet to bounce


class RecycleCache(Row):
    """How things stood when the manifold was computed. See `narrowphase/recycling.py`."""

    wrapped_offset: Vec32  # B's wrapped centre less A's
    angle_a: f32  # wrapped too
    angle_b: f32
    offset: Vec32  # from A's centre to B's
    tolerance: f32  # how far the shapes may move from there; negative to force a new manifold
    signed_extent: f32  # `max_extent` of the shape whose motion is measured; negated for A
    radii: Annotated[Array[f32], 2]  # of curvature, to the anchors; see `curvature.py`
    separation: Annotated[Array[f32], 2]


class Contact(Row):
    WHOLE_LINES: ClassVar[bool] = True

    # The first cache line is all that a pair with no points needs.
    bodies: Annotated[Array[i32], 2]  # A and B; A has the older fixture
    fixtures: Annotated[Array[i32], 2]
    cache: RecycleCache

    manifold: SolverManifold
    impulses: Impulses

    count: i32  # of points
    colour: i32  # in the constraint graph, or NONE
    frame: i32  # the side in whose frame recycling measures motion
    entry: i32  # in the active list, or NONE
    was_touching: bool  # as its begin and end events have it
    is_touching: bool  # as the narrowphase now finds
    in_graph: bool  # it has points that hold the bodies apart, so it should have a colour
    solvable: bool  # the solver should take it
    sensor: bool
    detect_only: bool  # never solved: two segments, no dynamic body, or a world with no solver
    grazing: bool  # the shapes meet only at corners, which is not solved either
    one_way: bool  # either fixture is
    passing_one_way: bool  # partway through a one-way fixture
    swept_sensor: bool  # swept over a sensor in this step
    pair_rejected: bool  # by a pair filter
    manifold_rejected: bool  # by a penetration or manifold filter, until the next step
    overridden: bool  # pre_solve changed the material in `manifold`
    needs_filter: bool  # Python's pair filters have yet to be asked
    needs_mix: bool  # a plugin's mixer has yet to be asked
    boxes_disjoint: bool  # its fat boxes no longer overlap, so it is to be destroyed

    key: int  # both fixtures' serials; 0 in a free row
    next_in_bucket: i32  # of the pair table
    ids: Annotated[Array[i32], 2]  # each point's feature id
    next: Annotated[Array[i32], 2]  # in each body's list; see `edges.py`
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
    seen: bool  # the latest narrowphase pass took it
    changed: bool  # the graph has yet to follow
    idle: bool  # it has no points, and does not touch
    stable: bool  # it touches and is solvable, and only its gap and impulse can change that
    recycled: bool  # its manifold was kept, not computed
    awaits_plugin: bool  # for a manifold from its narrowphase
    solved: bool  # it was in its bodies' last solve, so its impulses are current
    deep_overlap: bool  # its contact has a `withheld_depth`
    watched: bool  # by a listener, for a hit or pre_solve


class SortItem(Row):
    """Something to sort."""

    key: int
    first: i32
    second: i32


class ContactEvent(Row):
    """A contact as listeners see it: a copy, so that it stays valid."""

    event_type: i32
    a: i32  # the `owner` of each fixture
    b: i32
    reason: i32  # for an end
    contact: i32
    count: i32  # of points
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
    key: int  # the contact's


class ToiPair(Row):
    """Two fixtures whose sweeps may meet, with the older one first."""

    a: i32
    b: i32
    hit: bool
    sensor: bool
    riding: bool  # the hit is only a bend in the static surface that the body rides on
    fraction: float  # the time of impact, as a share of the step
    point: Vec
    normal: Vec  # from A to B
