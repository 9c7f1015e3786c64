"""A tie: the two anchors held together, in both directions at once."""

from ecsphys.dynamics.joints.rows import spring_terms
from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities, inverse
from ecsphys.jit import (
    Lanes,
    Vec,
    Wide,
    WideVec,
    cross,
    dot,
    inner,
    left,
    length,
    select,
    wide,
)
from ecsphys.storage.joints import SOFT_POINT, PointConstraint
from ecsphys.storage.workspace import JointBlock, Workspace


@inner
def _leverage(block: JointBlock) -> Wide:
    """How much turning adds, at most, to the mobility of the anchors."""
    bodies, now = block.bodies, block.now
    a = bodies.inverse_inertia_a * dot(now.arm_a, now.arm_a)
    return a + bodies.inverse_inertia_b * dot(now.arm_b, now.arm_b)


@inner
def prepare_soft_point(work: Workspace, block: JointBlock, point: Lanes[PointConstraint]) -> None:
    """Prepare springs and friction. A spring is as stiff in every direction."""
    soft_point, leverage = block.soft_point, _leverage(block)
    linear = block.bodies.inverse_mass_a + block.bodies.inverse_mass_b
    linear = select(linear > 0.0, linear, leverage)
    stiffening = 1.0 + leverage * inverse(linear)
    pull, drag = spring_terms(point.hertz, point.damping_ratio, work.h, stiffening)
    # The floor keeps `give` finite, and would take hours to slow a spring.
    drag = max(drag, 1e-7)
    rigid = point.rigid > 0.0
    soft_point.rigid, soft_point.limit = point.rigid, point.strength * work.h
    soft_point.scale = select(rigid, work.joint.mass_scale, 1.0)
    soft_point.rate = select(rigid, work.joint.mass_scale * work.joint.bias_rate, pull / drag)
    soft_point.compliance = select(point.hertz > 0.0, linear / drag, 0.0)


@inner
def invert_point_mass(block: JointBlock) -> tuple[Wide, Wide]:
    """Invert the anchors' mobility. Returns its part from translation, and 1 / its determinant."""
    bodies, point, a, b = block.bodies, block.point, block.now.arm_a, block.now.arm_b
    leverage = _leverage(block)
    linear = bodies.inverse_mass_a + bodies.inverse_mass_b
    # Bodies that only turn cannot move an anchor along its arm, and the matrix would be singular.
    linear = select(linear > 0.0, linear, 1e-4 * leverage)
    if block.parts & SOFT_POINT != 0:
        linear += block.soft_point.compliance
    turn_a, turn_b = a * bodies.inverse_inertia_a, b * bodies.inverse_inertia_b
    # As a sum of positive terms the determinant survives long arms in float32.
    scale = inverse(linear * (linear + leverage) + cross(turn_a, b) * cross(a, turn_b))
    point.mass_xx = (linear + turn_a.x * a.x + turn_b.x * b.x) * scale
    point.mass_xy = (turn_a.x * a.y + turn_b.x * b.y) * scale
    point.mass_yy = (linear + turn_a.y * a.y + turn_b.y * b.y) * scale
    return linear, scale


@inner
def _times_effective_mass(block: JointBlock, v: WideVec) -> WideVec:
    point = block.point
    return Vec(point.mass_xx * v.x + point.mass_xy * v.y, point.mass_xy * v.x + point.mass_yy * v.y)


@inner
def _relative_velocity(block: JointBlock, velocities: BodyVelocities) -> WideVec:
    turning = velocities.b.spin * left(block.now.arm_b) - velocities.a.spin * left(block.now.arm_a)
    return velocities.b.linear - velocities.a.linear + turning


@inner
def _capped(impulse: WideVec, limit: Wide) -> WideVec:
    size = length(impulse)
    return impulse * select(size > limit, limit / size, 1.0)


@inner
def _apply_impulse(block: JointBlock, velocities: BodyVelocities, total: WideVec) -> None:
    bodies, change = block.bodies, total - block.point.impulse
    block.point.impulse = total
    velocities.a.linear -= change * bodies.inverse_mass_a
    velocities.b.linear += change * bodies.inverse_mass_b
    velocities.a.spin -= cross(block.now.arm_a, change) * bodies.inverse_inertia_a
    velocities.b.spin += cross(block.now.arm_b, change) * bodies.inverse_inertia_b


@inner
def solve_point(work: Workspace, block: JointBlock, velocities: BodyVelocities) -> None:
    impulse, gap, slip = block.point.impulse, block.now.gap, _relative_velocity(block, velocities)
    if block.parts & SOFT_POINT == 0:
        scale = wide(work.joint.mass_scale)
        error = slip * scale + gap * (work.joint.mass_scale * work.joint.bias_rate)
        total = impulse * scale - _times_effective_mass(block, error)
    else:
        soft_point = block.soft_point
        error = slip * soft_point.scale + gap * soft_point.rate + impulse * soft_point.compliance
        total = _capped(
            impulse * soft_point.scale - _times_effective_mass(block, error), soft_point.limit
        )
    _apply_impulse(block, velocities, total)


@inner
def relax_point(block: JointBlock, velocities: BodyVelocities) -> None:
    total = block.point.impulse - _times_effective_mass(
        block, _relative_velocity(block, velocities)
    )
    if block.parts & SOFT_POINT != 0:
        soft_point = block.soft_point
        total = select(
            soft_point.compliance > 0.0, block.point.impulse, _capped(total, soft_point.limit)
        )
    _apply_impulse(block, velocities, total)
    block.point.total += total
