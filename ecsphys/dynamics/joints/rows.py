"""A line: one way in which two bodies move against each other, and what drives or stops it."""

from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities, inverse
from ecsphys.dynamics.solver.softness import TAU
from ecsphys.jit import Lanes, Vec, Wide, WideVec, clamp, cross, dot, inner, lane_bits, select, wide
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

# What is left of a line's mobility below this share, once others are taken out of it, is rounding.
MIN_INVERSE_MASS_RATIO = 1e-7


@inner
def parts_of(block: JointBlock, k: int) -> int:
    """The parts that line `k` has in any lane. The other lanes get impulses of exactly zero."""
    return block.parts >> (ROW_BITS * k) & WHOLE_ROW


@inner
def relative_velocity(velocities: BodyVelocities, jacobian: Jacobian) -> Wide:
    linear = dot(velocities.b.linear, jacobian.linear_b) - dot(
        velocities.a.linear, jacobian.linear_a
    )
    return linear + (
        velocities.b.spin * jacobian.angular_b - velocities.a.spin * jacobian.angular_a
    )


@inner
def apply_impulse(
    velocities: BodyVelocities, bodies: ConstraintBodies, jacobian: Jacobian, impulse: Wide
) -> None:
    velocities.a.linear -= jacobian.linear_a * (bodies.inverse_mass_a * impulse)
    velocities.b.linear += jacobian.linear_b * (bodies.inverse_mass_b * impulse)
    velocities.a.spin -= jacobian.angular_a * (bodies.inverse_inertia_a * impulse)
    velocities.b.spin += jacobian.angular_b * (bodies.inverse_inertia_b * impulse)


@inner
def add_jacobian(total: Jacobian, jacobian: Jacobian, amount: Wide) -> None:
    total.linear_a += jacobian.linear_a * amount
    total.linear_b += jacobian.linear_b * amount
    total.angular_a += jacobian.angular_a * amount
    total.angular_b += jacobian.angular_b * amount


@inner
def set_jacobian(jacobian: Jacobian, direction: WideVec, arm_a: WideVec, arm_b: WideVec) -> None:
    jacobian.linear_a = jacobian.linear_b = direction
    jacobian.angular_a, jacobian.angular_b = cross(arm_a, direction), cross(arm_b, direction)


@inner
def k_entry(bodies: ConstraintBodies, first: Jacobian, second: Jacobian) -> Wide:
    """The speed that a unit impulse on one line gives along another."""
    a = bodies.inverse_mass_a * dot(first.linear_a, second.linear_a)
    b = bodies.inverse_mass_b * dot(first.linear_b, second.linear_b)
    turning_a = bodies.inverse_inertia_a * first.angular_a * second.angular_a
    return a + b + turning_a + bodies.inverse_inertia_b * first.angular_b * second.angular_b


@inner
def inverse_effective_mass(row: ConstraintRow, bodies: ConstraintBodies) -> Wide:
    return k_entry(bodies, row.jacobian, row.jacobian)


@inner
def update_linear_jacobian(
    row: ConstraintRow, bodies: ConstraintBodies, direction: WideVec, arm_a: WideVec, arm_b: WideVec
) -> None:
    set_jacobian(row.jacobian, direction, arm_a, arm_b)
    row.effective_mass = inverse(inverse_effective_mass(row, bodies))


@inner
def update_angular_jacobian(
    row: ConstraintRow, bodies: ConstraintBodies, angle: Wide, ratio: Wide
) -> None:
    row.jacobian.linear_a = row.jacobian.linear_b = wide(Vec(0.0, 0.0))
    row.jacobian.angular_a, row.jacobian.angular_b = ratio, 1.0
    row.position = angle
    row.effective_mass = inverse(
        bodies.inverse_inertia_a * ratio * ratio + bodies.inverse_inertia_b
    )


@inner
def update_effective_mass(row: ConstraintRow, bodies: ConstraintBodies) -> None:
    """Find a line's mass again, after others were taken out of it."""
    least = MIN_INVERSE_MASS_RATIO * inverse(row.effective_mass)
    row.effective_mass = inverse(max(inverse_effective_mass(row, bodies), least))


@inner
def decouple(row: ConstraintRow, bodies: ConstraintBodies, locked: ConstraintRow) -> None:
    """Make a line's impulses leave a locked line alone, so that one pass solves both exactly."""
    share = k_entry(bodies, row.jacobian, locked.jacobian) * locked.effective_mass
    add_jacobian(row.jacobian, locked.jacobian, -share)
    row.position -= share * locked.position
    update_effective_mass(row, bodies)


@inner
def spring_terms(hertz: Wide, damping_ratio: Wide, h: float, stiffening: Wide) -> tuple[Wide, Wide]:
    """A spring's impulse, for a unit mass, by its stretch and by its speed after the impulse.

    Taking the stretch at the end of the sub-step, as the soft step does, is always stable but
    damps. Taking it at the start keeps energy. This leans to the end only as far as stability
    needs, given that the fastest mode is `stiffening` times as stiff.
    """
    turn = TAU * h * hertz
    stiffness = turn * turn
    implicitness = min(2.0 * stiffness * stiffening, 1.0)
    return stiffness / h, stiffness * implicitness + 2.0 * damping_ratio * turn


@inner
def prepare_row(row: ConstraintRow, settings: Lanes[RowSettings], h: float) -> None:
    pull, drag = spring_terms(settings.hertz, settings.damping_ratio, h, wide(1.0))
    row.spring_rate, row.spring_scale = pull / (1.0 + drag), drag / (1.0 + drag)
    row.total = 0.0


@inner
def impulse_of(impulses: Lanes[RowImpulses]) -> Wide:
    return impulses.spring + impulses.motor + (impulses.low - impulses.high)


@inner
def _motor_speed(row: ConstraintRow, settings: Lanes[RowSettings], h: float) -> Wide:
    """A motor eases into a limit, since an unlimited one would force its way through."""
    rate = 0.25 / h
    low, high = (settings.low - row.position) * rate, (settings.high - row.position) * rate
    return clamp(settings.motor_speed, low, high)


@inner
def running_motors(block: JointBlock, k: int, h: float) -> int:
    """A bit for each lane whose motor is turning freely, however slowly."""
    row, settings = block.rows[k], block.settings.rows[k]
    free = (_motor_speed(row, settings, h) == settings.motor_speed) & (row.effective_mass > 0.0)
    coping = abs(block.impulses.rows[k].motor) < settings.motor_strength * h
    return lane_bits(free & coping & (settings.motor_speed != 0.0))


@inner
def _limit_impulse(
    work: Workspace, soft: bool, c: Wide, apart: bool, mass: Wide, free: Wide
) -> Wide:
    """The impulse at a limit, where `free` would just stop the motion. Room may be used up."""
    scale = select(apart, 1.0, work.joint.mass_scale if soft else 1.0)
    rate = work.joint.mass_scale * work.joint.bias_rate if soft else 0.0
    return scale * free - mass * (c * select(apart, 1.0 / work.h, rate))


@inner
def solve_row(
    work: Workspace, block: JointBlock, velocities: BodyVelocities, k: int, soft: bool
) -> None:
    """The relaxing pass is not `soft`: it leaves springs alone, and corrects no position."""
    row, settings, impulses = block.rows[k], block.settings.rows[k], block.impulses.rows[k]
    parts, h = parts_of(block, k), work.h
    # Momentum along the line. Following it here lets all the parts share one push.
    momentum, change = row.effective_mass * relative_velocity(velocities, row.jacobian), wide(0.0)
    if soft and parts & SPRING != 0:
        stretch = row.effective_mass * (row.position - settings.target)
        total = row.spring_scale * (impulses.spring - momentum) - row.spring_rate * stretch
        total = clamp(total, -h * settings.spring_strength, h * settings.spring_strength)
        change += total - impulses.spring
        impulses.spring = total
    if parts & MOTOR != 0:
        total = (
            impulses.motor
            + row.effective_mass * _motor_speed(row, settings, h)
            - (momentum + change)
        )
        total = clamp(total, -h * settings.motor_strength, h * settings.motor_strength)
        change += total - impulses.motor
        impulses.motor = total
    ranged = settings.low < settings.high
    if parts & LOWER_LIMIT != 0:
        c, free = row.position - settings.low, impulses.low - (momentum + change)
        total = _limit_impulse(work, soft, c, ranged & (c > 0.0), row.effective_mass, free)
        total = select(ranged, max(total, 0.0), total)
        total = select(row.effective_mass > 0.0, total, 0.0)
        change += total - impulses.low
        impulses.low = total
    if parts & UPPER_LIMIT != 0:
        c, free = settings.high - row.position, impulses.high + (momentum + change)
        total = _limit_impulse(work, soft, c, c > 0.0, row.effective_mass, free)
        total = select(ranged & (row.effective_mass > 0.0), max(total, 0.0), 0.0)
        change -= total - impulses.high
        impulses.high = total
    apply_impulse(velocities, block.bodies, row.jacobian, change)
    if not soft:
        row.total += impulse_of(impulses)
