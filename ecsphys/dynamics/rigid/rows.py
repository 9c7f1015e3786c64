"""A penalty row: the one form that every constraint takes in a rigid island.

    impulse = clamp(rest - penalty J v, low, high)

With rest = -penalty bias, this is a stiff, damped spring that asks for J v = -bias. Its `penalty`
is a mass, and the more it exceeds the mass that the row must hold, the nearer the row is to rigid.
The clamp makes it one-sided, for a contact or a limit, or bounded, for friction or a motor.

A row is ACTIVE between its bounds, and only then adds to the Hessian.

Holding rows. Friction and motors have no position to return to, so a plain penalty would let them
creep. They start from their last impulse instead, which builds up until J v is what was asked:

    rest = last impulse + penalty wanted_speed

That allows a gentle penalty, which matters: a stiff one crosses from bound to bound in so small a
range of speeds that Newton's method keeps jumping over it.
"""

from ecsphys.dynamics.rigid.algebra import dot3, product
from ecsphys.jit import clamp, inner, select
from ecsphys.storage.rigid import (
    ACTIVE,
    AT_HIGH,
    AT_LOW,
    Constraint,
    PenaltyRow,
    RigidWork,
    Vec3,
)

UNBOUNDED = 1e150
"""Stands for infinity, as a bound."""

HOLD_PENALTY = 10.0
"""A holding row's least penalty, in its own effective masses. Empirical."""

HOLD_BAND = 30.0
"""In tolerances, the change of speed that takes a holding row from no impulse to its bound."""

RETUNE = 2.0
"""A new penalty needs a new factor, so one within this factor of the best is kept."""

ROUNDED = 1.0 - 1e-6
"""A stored impulse is a float32, and so may fall short of the bound that it was clamped to."""


@inner
def add_row(r: RigidWork, constraint: Constraint, part: int, k: int, impulse: float) -> PenaltyRow:
    """Append an unbounded row to a constraint, with last step's impulse."""
    row = r.rows[r.rows.count]
    r.rows.count += 1
    constraint.end = r.rows.count
    row.a, row.b, row.block = constraint.a, constraint.b, constraint.coupling
    row.part, row.k, row.state, row.impulse = part, k, ACTIVE, impulse
    row.low, row.high = -UNBOUNDED, UNBOUNDED
    row.penalty = row.rest = row.recovery = row.curvature = row.step_impulse = 0.0
    return row


@inner
def speed_of(r: RigidWork, row: PenaltyRow) -> float:
    """J v."""
    at_a = dot3(row.jacobian_a, r.nodes[row.a].velocity)
    return at_a + dot3(row.jacobian_b, r.nodes[row.b].velocity)


@inner
def _mobility(jacobian: Vec3, inverse_mass: Vec3) -> float:
    return dot3(product(jacobian, inverse_mass), jacobian)


@inner
def effective_mass_of(r: RigidWork, row: PenaltyRow) -> float:
    """(J M^-1 J^T)^-1, or 0 if the row can move nothing."""
    k = _mobility(row.jacobian_a, r.nodes[row.a].inverse_mass)
    k += _mobility(row.jacobian_b, r.nodes[row.b].inverse_mass)
    return select(k > 0.0, 1.0 / k, 0.0)


@inner
def unclamped(row: PenaltyRow, speed: float) -> float:
    return row.rest - row.penalty * speed


@inner
def state_for(row: PenaltyRow, impulse: float) -> int:
    """The state that goes with an unclamped impulse."""
    return select(impulse <= row.low, AT_LOW, select(impulse >= row.high, AT_HIGH, ACTIVE))


@inner
def set_state(r: RigidWork, row: PenaltyRow, state: int) -> None:
    r.factored &= (state == ACTIVE) == (row.state == ACTIVE)
    row.state = state


@inner
def is_unclamped(r: RigidWork, row: PenaltyRow, impulse: float) -> bool:
    """Whether a clamped row has clearly come off its bound.

    The margin keeps a row that bears nothing, such as one between boxes side by side, from
    changing state at every chance.
    """
    inside = select(row.state == AT_LOW, impulse - row.low, row.high - impulse)
    return (inside > row.penalty * r.tolerance) & (row.low < row.high)


@inner
def guess_state(r: RigidWork, row: PenaltyRow) -> None:
    """As a sub-step begins, take a row to be as it was, unless its bodies are about to meet it."""
    state = state_for(row, row.impulse / ROUNDED)
    if state != ACTIVE:
        was, row.state = row.state, state
        state = select(is_unclamped(r, row, unclamped(row, row.speed)), ACTIVE, state)
        row.state = was
    set_state(r, row, state)


@inner
def set_bound(r: RigidWork, row: PenaltyRow, bound: float, most_penalty: float) -> float:
    """Bound a holding row, and tune it to that bound. Returns its last impulse within the bound."""
    row.low, row.high = -bound, bound
    best = HOLD_PENALTY * row.effective_mass + bound / (HOLD_BAND * r.tolerance)
    best = min(best, most_penalty)
    if best > RETUNE * row.penalty or row.penalty > RETUNE * best:
        row.penalty = best
        r.factored &= row.state != ACTIVE
    return clamp(row.impulse, -bound, bound)


@inner
def set_bias(row: PenaltyRow, allowed: float, recovery: float) -> None:
    """Ask for J v = -(allowed + recovery). The second works off an error, and is not to last."""
    row.recovery = -row.penalty * recovery
    row.rest = row.recovery - row.penalty * allowed
