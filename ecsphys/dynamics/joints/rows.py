"""A constraint row: one way in which two bodies move against each other, and what acts on it.

A kind of joint gives each row a `position`, which is a length or an angle, and its Jacobian:

    J = [-linear_a, -angular_a, linear_b, angular_b]
    d position / dt = J v
    momentum = effective_mass J v

A spring, a motor and two limits share that J. Each has its own accumulated impulse, which it
replaces by a new `total`, in this order.

Spring. With C = position - target, and v_new for J v after the impulse (see `spring_terms`),

    total = -effective_mass (stiffness C + damping v_new)
    v_new = J v + (total - impulse) / effective_mass

    total = spring_scale (impulse - momentum) - spring_rate effective_mass C
    spring_scale = damping / (1 + damping),  spring_rate = stiffness / (1 + damping)

Motor. It asks for J v = motor_speed:

    total = impulse + effective_mass motor_speed - momentum

Both are clamped to h times their strength.

Limits. They ask for c = position - low >= 0 and c = high - position >= 0, the second along -J.
Like a contact, a limit only pushes, is speculative while c > 0, and is Erin Catto's soft constraint
beyond that (`solver/softness.py`). Equal limits lock the row: the lower one then pulls as well.
A soft constraint gives way in proportion to its impulse, and a stiff spring would press far into
it. So the part of the impulse that only answers the row's own spring, its `preload`, is rigid:

    total = preload + mass_scale (impulse - momentum - preload - effective_mass bias_rate c)

Pinned bodies. If neither body can translate, the pair has two degrees of freedom at most. A row's K
may then be zero but for rounding, and K^-1 would blow the pair up. A row that the others make
redundant gets no impulse. One at a dead centre, where turning does not move it, has its K raised.
"""

from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities, inverse
from ecsphys.jit import (
    TAU,
    Lanes,
    Vec,
    Wide,
    WideVec,
    clamp,
    cross,
    dot,
    inner,
    lane_bits,
    select,
    wide,
)
from ecsphys.storage.joints import (
    LOWER_LIMIT,
    MOTOR,
    ROW_BITS,
    SPRING,
    UPPER_LIMIT,
    WHOLE_ROW,
    RowImpulses,
    RowSettings,
)
from ecsphys.storage.workspace import (
    ConstraintBodies,
    ConstraintRow,
    Jacobian,
    JointBlock,
    Workspace,
)

MIN_INVERSE_MASS_RATIO = 1e-7
"""Once other rows are taken out of a row, less than this share of its K is float32's rounding."""

REDUNDANT_RATIO = 1e-3
"""A row between pinned bodies is redundant if others leave it this share of its K. Empirical."""

DEAD_CENTRE_RATIO = 0.01
"""The least K between pinned bodies, as a share of their leverage. It softens the last six degrees
before a dead centre. Empirical."""

IMPLICITNESS_GAIN = 2.0
"""How soon a spring turns implicit as it stiffens. Empirical, and well above what one spring by
itself needs to be stable."""

MOTOR_EASING = 0.25
"""The share of the way to a limit that a motor may cover in one sub-step. Empirical."""


@inner
def parts_of(block: JointBlock, k: int) -> int:
    """The parts that row `k` has in any lane. The other lanes get impulses of exactly zero."""
    return block.parts >> (ROW_BITS * k) & WHOLE_ROW


@inner
def relative_velocity(velocities: BodyVelocities, jacobian: Jacobian) -> Wide:
    """J v."""
    a, b = velocities.a, velocities.b
    linear = dot(b.linear, jacobian.linear_b) - dot(a.linear, jacobian.linear_a)
    return linear + (b.spin * jacobian.angular_b - a.spin * jacobian.angular_a)


@inner
def apply_impulse(
    velocities: BodyVelocities, bodies: ConstraintBodies, jacobian: Jacobian, impulse: Wide
) -> None:
    """v += M^-1 J^T impulse."""
    velocities.a.linear -= jacobian.linear_a * (bodies.inverse_mass_a * impulse)
    velocities.b.linear += jacobian.linear_b * (bodies.inverse_mass_b * impulse)
    velocities.a.spin -= jacobian.angular_a * (bodies.inverse_inertia_a * impulse)
    velocities.b.spin += jacobian.angular_b * (bodies.inverse_inertia_b * impulse)


@inner
def add_scaled(total: Jacobian, jacobian: Jacobian, amount: Wide) -> None:
    """total += jacobian * amount."""
    total.linear_a += jacobian.linear_a * amount
    total.linear_b += jacobian.linear_b * amount
    total.angular_a += jacobian.angular_a * amount
    total.angular_b += jacobian.angular_b * amount


@inner
def set_jacobian(jacobian: Jacobian, direction: WideVec, arm_a: WideVec, arm_b: WideVec) -> None:
    """The Jacobian for the motion of b's anchor against a's, along a direction."""
    jacobian.linear_a = jacobian.linear_b = direction
    jacobian.angular_a, jacobian.angular_b = cross(arm_a, direction), cross(arm_b, direction)


@inner
def k_entry(bodies: ConstraintBodies, first: Jacobian, second: Jacobian) -> Wide:
    """J_first M^-1 J_second^T: the speed along one row that a unit impulse on the other gives."""
    a = bodies.inverse_mass_a * dot(first.linear_a, second.linear_a)
    b = bodies.inverse_mass_b * dot(first.linear_b, second.linear_b)
    turning_a = bodies.inverse_inertia_a * first.angular_a * second.angular_a
    return a + b + turning_a + bodies.inverse_inertia_b * first.angular_b * second.angular_b


@inner
def inverse_effective_mass(row: ConstraintRow, bodies: ConstraintBodies) -> Wide:
    return k_entry(bodies, row.jacobian, row.jacobian)


@inner
def _are_pinned(bodies: ConstraintBodies) -> bool:
    return bodies.inverse_mass_a + bodies.inverse_mass_b == 0.0


@inner
def leverage_of(bodies: ConstraintBodies, arm_a: WideVec, arm_b: WideVec) -> Wide:
    """The most that turning adds to K in any direction."""
    return bodies.inverse_inertia_a * dot(arm_a, arm_a) + bodies.inverse_inertia_b * dot(
        arm_b, arm_b
    )


@inner
def set_linear_mass(
    row: ConstraintRow, bodies: ConstraintBodies, arm_a: WideVec, arm_b: WideVec
) -> None:
    """Find the effective mass of a row that acts at two anchors."""
    k = inverse_effective_mass(row, bodies)
    least = select(_are_pinned(bodies), DEAD_CENTRE_RATIO * leverage_of(bodies, arm_a, arm_b), 0.0)
    row.effective_mass = inverse(max(k, least))


@inner
def update_linear_jacobian(
    row: ConstraintRow, bodies: ConstraintBodies, direction: WideVec, arm_a: WideVec, arm_b: WideVec
) -> None:
    """Make a row act along a direction, at two anchors. The caller sets its position."""
    set_jacobian(row.jacobian, direction, arm_a, arm_b)
    set_linear_mass(row, bodies, arm_a, arm_b)


@inner
def update_angular_jacobian(
    row: ConstraintRow, bodies: ConstraintBodies, angle: Wide, ratio: Wide
) -> None:
    """Make a row measure an angle, with J = [0, -ratio, 0, 1]."""
    row.jacobian.linear_a = row.jacobian.linear_b = wide(Vec(0.0, 0.0))
    row.jacobian.angular_a, row.jacobian.angular_b = ratio, 1.0
    row.position = angle
    turning_a = bodies.inverse_inertia_a * ratio * ratio
    row.effective_mass = inverse(turning_a + bodies.inverse_inertia_b)


@inner
def update_effective_mass(row: ConstraintRow, bodies: ConstraintBodies) -> None:
    """Find a row's effective mass again, after other rows were taken out of its Jacobian."""
    before, k = inverse(row.effective_mass), inverse_effective_mass(row, bodies)
    redundant = (before == 0.0) | (_are_pinned(bodies) & (k <= REDUNDANT_RATIO * before))
    row.effective_mass = select(redundant, 0.0, inverse(max(k, MIN_INVERSE_MASS_RATIO * before)))


@inner
def decouple(row: ConstraintRow, bodies: ConstraintBodies, locked: ConstraintRow) -> None:
    """Make a row's impulses leave a locked row alone, so that one pass solves both exactly.

    This is a step of Gram-Schmidt: J -= share J_locked, with the share that makes their entry of
    K zero. While the locked row holds, the row still measures the same motion.
    """
    share = k_entry(bodies, row.jacobian, locked.jacobian) * locked.effective_mass
    add_scaled(row.jacobian, locked.jacobian, -share)
    row.position -= share * locked.position
    update_effective_mass(row, bodies)


@inner
def spring_terms(hertz: Wide, damping_ratio: Wide, h: float, stiffening: Wide) -> tuple[Wide, Wide]:
    """A spring's `stiffness` and `damping`: its impulse for a unit of mass, by C and by v_new.

    With omega = TAU * hertz, and the stretch taken a share `implicitness` through the sub-step,

        impulse / mass = -h (omega^2 (C + implicitness h v_new) + 2 damping_ratio omega v_new)

    At 1 this is the soft step's spring, which is always stable but damps. At 0 it keeps energy,
    but blows up if it is stiff. So the share grows with (omega h)^2 of the fastest mode, which is
    `stiffening` times as stiff.
    """
    omega_h = TAU * h * hertz
    squared = omega_h * omega_h
    implicitness = min(IMPLICITNESS_GAIN * squared * stiffening, 1.0)
    return squared / h, squared * implicitness + 2.0 * damping_ratio * omega_h


@inner
def prepare_row(row: ConstraintRow, settings: Lanes[RowSettings], h: float) -> None:
    """Find the spring's coefficients, which hold for the whole step."""
    stiffness, damping = spring_terms(settings.hertz, settings.damping_ratio, h, wide(1.0))
    row.spring_rate = stiffness / (1.0 + damping)
    row.spring_scale = damping / (1.0 + damping)
    row.step_impulse = 0.0


@inner
def impulse_of(impulses: Lanes[RowImpulses]) -> Wide:
    """The sum of a row's impulses, along J."""
    return impulses.spring + impulses.motor + (impulses.low - impulses.high)


@inner
def motor_speed_of(row: ConstraintRow, settings: Lanes[RowSettings], h: float) -> Wide:
    """A motor eases into a limit, since one of unlimited strength would force its way through."""
    rate = MOTOR_EASING / h
    low, high = (settings.low - row.position) * rate, (settings.high - row.position) * rate
    return clamp(settings.motor_speed, low, high)


@inner
def running_motors(block: JointBlock, k: int, h: float) -> int:
    """A bit for each lane whose motor is turning freely, however slowly."""
    row, settings = block.rows[k], block.settings.rows[k]
    free = (motor_speed_of(row, settings, h) == settings.motor_speed) & (row.effective_mass > 0.0)
    below_strength = abs(block.impulses.rows[k].motor) < settings.motor_strength * h
    return lane_bits(free & below_strength & (settings.motor_speed != 0.0))


@inner
def _limit_impulse(
    work: Workspace,
    soft: bool,
    c: Wide,
    apart: bool,
    effective_mass: Wide,
    stopping: Wide,
    against_spring: Wide,
) -> Wide:
    """A limit's total before the clamp, where `stopping` is the total that makes J v zero."""
    preload = clamp(against_spring, min(stopping, 0.0), max(stopping, 0.0))
    scale = select(apart, 1.0, work.joint.mass_scale if soft else 1.0)
    rate = work.joint.mass_scale * work.joint.bias_rate if soft else 0.0
    softened = scale * stopping + (1.0 - scale) * preload
    return softened - effective_mass * (c * select(apart, 1.0 / work.h, rate))


@inner
def solve_row(
    work: Workspace, block: JointBlock, velocities: BodyVelocities, k: int, soft: bool
) -> None:
    """Solve row `k`. The relaxing pass is not `soft`: it skips springs, and corrects no error."""
    row, settings, impulses = block.rows[k], block.settings.rows[k], block.impulses.rows[k]
    parts, h = parts_of(block, k), work.h
    # Each part sees `momentum + change`, so their impulses can be applied once, at the end.
    momentum, change = row.effective_mass * relative_velocity(velocities, row.jacobian), wide(0.0)
    if soft and parts & SPRING != 0:
        stretch = row.effective_mass * (row.position - settings.target)
        total = row.spring_scale * (impulses.spring - momentum) - row.spring_rate * stretch
        total = clamp(total, -h * settings.spring_strength, h * settings.spring_strength)
        change += total - impulses.spring
        impulses.spring = total
    if parts & MOTOR != 0:
        wanted = row.effective_mass * motor_speed_of(row, settings, h)
        total = impulses.motor + wanted - (momentum + change)
        total = clamp(total, -h * settings.motor_strength, h * settings.motor_strength)
        total = select(row.effective_mass > 0.0, total, 0.0)
        change += total - impulses.motor
        impulses.motor = total
    unlocked, mass = settings.low < settings.high, row.effective_mass
    if parts & LOWER_LIMIT != 0:
        c, stopping = row.position - settings.low, impulses.low - (momentum + change)
        total = _limit_impulse(
            work, soft, c, unlocked & (c > 0.0), mass, stopping, -impulses.spring
        )
        total = select(unlocked, max(total, 0.0), total)
        total = select(mass > 0.0, total, 0.0)
        change += total - impulses.low
        impulses.low = total
    if parts & UPPER_LIMIT != 0:
        c, stopping = settings.high - row.position, impulses.high + (momentum + change)
        total = _limit_impulse(work, soft, c, c > 0.0, mass, stopping, impulses.spring)
        total = select(unlocked & (mass > 0.0), max(total, 0.0), 0.0)
        change -= total - impulses.high
        impulses.high = total
    apply_impulse(velocities, block.bodies, row.jacobian, change)
    if not soft:
        row.step_impulse += impulse_of(impulses)
