"""One sub-step's velocities, by Newton's method.

The velocities must balance momentum against the rows' impulses, which depend on them:

    M (v - free_velocity) + drag (spin - swing) = J^T impulse(v)

No impulse grows with its J v, so the two sides' difference is the gradient of a convex cost, and
there is one solution: its minimum. While no row changes state the cost is quadratic, so

    step = -H^-1 gradient

lands on the minimum at once if the states were guessed right. They mostly are, since they are the
last sub-step's. Otherwise the rows that were wrong change state, and it tries again. That is quick
but can go round in circles, so after a few tries each step is cut short at the least cost along it.
The cost then falls every time, and the search must end.

If the iterations run out, the velocities are scaled back to the least cost on the way to rest.
There the cost does not rise along v, so v M v <= v M free_velocity + the rows' work. The island may
lose energy, but what is left of the penalties cannot turn into motion.
"""

from ecsphys.dynamics.rigid.algebra import dot3, minus, plus_scaled, product, zero3
from ecsphys.dynamics.rigid.cholesky import factorise, substitute
from ecsphys.dynamics.rigid.rows import is_unclamped, set_state, speed_of, state_for, unclamped
from ecsphys.jit import clamp, inner, select
from ecsphys.storage.rigid import ACTIVE, AT_LOW, Node, PenaltyRow, RigidWork, Vec3

FULL_STEPS = 5
"""How many steps are taken whole before the line search takes over. Empirical."""

SEARCH_STEPS = 16
SEARCH_PRECISION = 1e-3
"""A line search ends when the cost's slope has fallen to this share of what it was."""


@inner
def _inertial_impulse(r: RigidWork, node: Node) -> Vec3:
    """What the rows must supply for a node's velocity: the left side of the balance."""
    change = product(node.mass, minus(node.velocity, node.free_velocity))
    return Vec3(change.x, change.y, change.z + node.drag * (node.velocity.z - r.swing))


@inner
def _assumed_impulse(row: PenaltyRow, speed: float) -> float:
    """A row's impulse if its state is right."""
    bound = select(row.state == AT_LOW, row.low, row.high)
    return select(row.state == ACTIVE, unclamped(row, speed), bound)


@inner
def _rate_of(r: RigidWork, row: PenaltyRow) -> float:
    return dot3(row.jacobian_a, r.nodes[row.a].step) + dot3(row.jacobian_b, r.nodes[row.b].step)


@inner
def _find_step(r: RigidWork) -> None:
    """The Newton step for the rows' present states."""
    if not r.factored:
        factorise(r)
    r.iterations_left -= 1
    for index in range(r.count):
        r.nodes[index].step = minus(zero3(), _inertial_impulse(r, r.nodes[index]))
    for index in range(r.rows.count):
        row = r.rows[index]
        impulse = _assumed_impulse(row, row.speed)
        if impulse != 0.0:
            a, b = r.nodes[row.a], r.nodes[row.b]
            a.step = plus_scaled(a.step, row.jacobian_a, impulse)
            b.step = plus_scaled(b.step, row.jacobian_b, impulse)
    for index in range(r.count, r.nodes.count):
        r.nodes[index].step = zero3()
    substitute(r)


@inner
def _review_states(r: RigidWork) -> bool:
    """Give each row its impulse and its state after the whole step. Returns whether all were right.

    A clamped row becomes active before it can reach its other bound, which stops most circling.
    """
    right = True
    for index in range(r.rows.count):
        row = r.rows[index]
        row.rate = _rate_of(r, row)
        wanted = unclamped(row, row.speed + row.rate)
        row.impulse = clamp(_assumed_impulse(row, row.speed + row.rate), row.low, row.high)
        if row.state == ACTIVE:
            if abs(wanted - row.impulse) > row.effective_mass * r.tolerance:
                set_state(r, row, state_for(row, wanted))
                right = False
        elif is_unclamped(r, row, wanted):
            set_state(r, row, ACTIVE)
            right = False
    return right


@inner
def _advance(r: RigidWork, share: float) -> None:
    for index in range(r.count):
        node = r.nodes[index]
        node.velocity = plus_scaled(node.velocity, node.step, share)
    for index in range(r.rows.count):
        r.rows[index].speed += share * r.rows[index].rate


@inner
def _slope_of_rows(r: RigidWork, share: float) -> tuple[float, float]:
    """The rows' part of the cost's first and second derivatives, a share of the way along."""
    slope = bend = 0.0
    for index in range(r.rows.count):
        row = r.rows[index]
        wanted = unclamped(row, row.speed + share * row.rate)
        impulse = clamp(wanted, row.low, row.high)
        slope -= impulse * row.rate
        bend += select(impulse == wanted, row.penalty * row.rate * row.rate, 0.0)
    return slope, bend


@inner
def _best_share(r: RigidWork) -> float:
    """The share of the step with the least cost: Newton's method in one dimension, in a bracket."""
    base = stiffness = 0.0
    for index in range(r.count):
        node = r.nodes[index]
        base += dot3(_inertial_impulse(r, node), node.step)
        stiffness += dot3(product(node.mass, node.step), node.step)
        stiffness += node.drag * node.step.z * node.step.z
    first = base + _slope_of_rows(r, 0.0)[0]
    if first >= 0.0:
        return 0.0
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(SEARCH_STEPS):
        slope, bend = _slope_of_rows(r, share)
        slope += base + share * stiffness
        if abs(slope) <= -SEARCH_PRECISION * first or (share == 1.0 and slope < 0.0):
            return share
        low, high = (share, high) if slope < 0.0 else (low, share)
        share -= slope / (bend + stiffness)
        share = select((low < share) & (share < high), share, 0.5 * (low + high))
    return low


@inner
def _search(r: RigidWork) -> None:
    """Go to the least cost along the step, and give each row the impulse and state it has there."""
    _advance(r, _best_share(r))
    for index in range(r.rows.count):
        row = r.rows[index]
        wanted = unclamped(row, row.speed)
        row.impulse = clamp(wanted, row.low, row.high)
        set_state(r, row, state_for(row, wanted))


@inner
def _search_back(r: RigidWork, to_rest: bool) -> None:
    """Search the way back to the velocities from which this began, or else to rest."""
    for index in range(r.count):
        node = r.nodes[index]
        movable = product(node.mass, node.inverse_mass)
        goal = minus(node.velocity, product(movable, node.velocity))
        node.step = minus(goal if to_rest else node.first_velocity, node.velocity)
    for index in range(r.rows.count):
        r.rows[index].rate = _rate_of(r, r.rows[index])
    _search(r)


@inner
def minimise(r: RigidWork) -> None:
    """Find the velocities and the rows' impulses. Each row's `speed` must be its J v."""
    for index in range(r.count):
        r.nodes[index].first_velocity = r.nodes[index].velocity
    steps = 0
    while r.iterations_left > 0:
        _find_step(r)
        steps += 1
        if _review_states(r):
            _advance(r, 1.0)
            return
        if steps > FULL_STEPS:
            _search(r)
        else:
            _advance(r, 1.0)
            if steps == FULL_STEPS:
                _search_back(r, False)
    r.failures += 1
    _search_back(r, True)


@inner
def measure_speeds(r: RigidWork) -> None:
    for index in range(r.rows.count):
        r.rows[index].speed = speed_of(r, r.rows[index])


@inner
def kinetic_energy(r: RigidWork) -> float:
    """Of the motions that the island's rows can change."""
    twice = 0.0
    for index in range(r.count):
        node = r.nodes[index]
        movable = product(product(node.mass, node.inverse_mass), node.velocity)
        twice += dot3(product(node.mass, movable), movable)
    return 0.5 * twice


@inner
def energy_gained(r: RigidWork) -> float:
    """The kinetic energy that the rows have added in this sub-step."""
    twice = 0.0
    for index in range(r.count):
        node = r.nodes[index]
        twice += dot3(product(node.mass, node.velocity), node.velocity)
        twice -= dot3(product(node.mass, node.free_velocity), node.free_velocity)
    return 0.5 * twice
