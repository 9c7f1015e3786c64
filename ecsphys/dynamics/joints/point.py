"""The point constraint: two anchors held together, in both directions at once.

    C     = gap = (b.center + arm_b) - (a.center + arm_a)
    dC/dt = J v = b.linear + b.spin left(arm_b) - a.linear - a.spin left(arm_a)
    J     = [-I, -left(arm_a), I, left(arm_b)]

    K = linear I + inverse_inertia_a left(arm_a) left(arm_a)^T + the same for b
    det K = linear (linear + leverage) + inverse_inertia_a inverse_inertia_b cross(arm_a, arm_b)^2

Here `linear` is the sum of the inverse masses, and `leverage` that of inverse_inertia |arm|^2. The
effective mass is the 2 by 2 matrix K^-1. One equation serves three uses:

    total = scale impulse - (K + compliance I)^-1 (scale J v + rate gap + compliance impulse)

              scale        rate                   compliance
    rigid     mass_scale   mass_scale bias_rate   0
    spring    1            stiffness / damping    linear / damping
    friction  1            0                      0

The rigid form is Erin Catto's soft constraint (`solver/softness.py`). The spring is that of
`rows.spring_terms`, total = -(stiffness gap + damping v_new) / linear, solved with
v_new = J v + K (total - impulse). It is tuned to the mass 1 / linear rather than to K^-1, so it is
as stiff in every direction. The length of the total is capped at h times the joint's strength.
"""

from ecsphys.dynamics.joints.rows import leverage_of, spring_terms
from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities, inverse
from ecsphys.jit import Lanes, Vec, Wide, WideVec, cross, inner, left, length, select, wide
from ecsphys.storage.joints import SOFT_POINT, PointConstraint
from ecsphys.storage.workspace import JointBlock, Workspace

MIN_DAMPING = 1e-7
"""Keeps `compliance` finite, and would take hours to slow a spring."""

MIN_LINEAR_RATIO = 1e-4
"""Bodies that only turn cannot move an anchor along its arm, so K may be singular. This share of
`leverage` then stands in for `linear`. Empirical."""


@inner
def prepare_soft_point(work: Workspace, block: JointBlock, point: Lanes[PointConstraint]) -> None:
    """Find each lane's scale, rate and compliance, for a block that is not all rigid."""
    soft_point, leverage = (
        block.soft_point,
        leverage_of(block.bodies, block.now.arm_a, block.now.arm_b),
    )
    linear = block.bodies.inverse_mass_a + block.bodies.inverse_mass_b
    linear = select(linear > 0.0, linear, leverage)
    stiffening = 1.0 + leverage * inverse(linear)
    stiffness, damping = spring_terms(point.hertz, point.damping_ratio, work.h, stiffening)
    damping = max(damping, MIN_DAMPING)
    rigid = point.rigid > 0.0
    soft_point.rigid, soft_point.limit = point.rigid, point.strength * work.h
    soft_point.scale = select(rigid, work.joint.mass_scale, 1.0)
    rigid_rate = work.joint.mass_scale * work.joint.bias_rate
    soft_point.rate = select(rigid, rigid_rate, stiffness / damping)
    soft_point.compliance = select(point.hertz > 0.0, linear / damping, 0.0)


@inner
def invert_point_mass(block: JointBlock) -> tuple[Wide, Wide]:
    """Invert K + compliance I. Returns `linear`, with the compliance, and 1 / the determinant."""
    bodies, point, a, b = block.bodies, block.point, block.now.arm_a, block.now.arm_b
    leverage = leverage_of(bodies, a, b)
    linear = bodies.inverse_mass_a + bodies.inverse_mass_b
    linear = select(linear > 0.0, linear, MIN_LINEAR_RATIO * leverage)
    if block.parts & SOFT_POINT != 0:
        linear += block.soft_point.compliance
    weighted_a, weighted_b = a * bodies.inverse_inertia_a, b * bodies.inverse_inertia_b
    # As a sum of positive terms the determinant survives long arms in float32.
    determinant = linear * (linear + leverage) + cross(weighted_a, b) * cross(a, weighted_b)
    inverse_determinant = inverse(determinant)
    point.mass_xx = (linear + weighted_a.x * a.x + weighted_b.x * b.x) * inverse_determinant
    point.mass_xy = (weighted_a.x * a.y + weighted_b.x * b.y) * inverse_determinant
    point.mass_yy = (linear + weighted_a.y * a.y + weighted_b.y * b.y) * inverse_determinant
    return linear, inverse_determinant


@inner
def _times_effective_mass(block: JointBlock, v: WideVec) -> WideVec:
    point = block.point
    return Vec(point.mass_xx * v.x + point.mass_xy * v.y, point.mass_xy * v.x + point.mass_yy * v.y)


@inner
def _relative_velocity(block: JointBlock, velocities: BodyVelocities) -> WideVec:
    """J v: the velocity of b's anchor against a's."""
    turning = velocities.b.spin * left(block.now.arm_b) - velocities.a.spin * left(block.now.arm_a)
    return velocities.b.linear - velocities.a.linear + turning


@inner
def _capped(impulse: WideVec, limit: Wide) -> WideVec:
    """Shorten an impulse to the limit, keeping its direction."""
    size = length(impulse)
    return impulse * select(size > limit, limit / size, 1.0)


@inner
def _replace_impulse(block: JointBlock, velocities: BodyVelocities, total: WideVec) -> None:
    """Make `total` the accumulated impulse, and apply the change to the bodies."""
    bodies, change = block.bodies, total - block.point.impulse
    block.point.impulse = total
    velocities.a.linear -= change * bodies.inverse_mass_a
    velocities.b.linear += change * bodies.inverse_mass_b
    velocities.a.spin -= cross(block.now.arm_a, change) * bodies.inverse_inertia_a
    velocities.b.spin += cross(block.now.arm_b, change) * bodies.inverse_inertia_b


@inner
def solve_point(work: Workspace, block: JointBlock, velocities: BodyVelocities) -> None:
    """The soft pass, which closes the gap."""
    impulse, gap = block.point.impulse, block.now.gap
    velocity = _relative_velocity(block, velocities)
    if block.parts & SOFT_POINT == 0:
        scale = wide(work.joint.mass_scale)
        error = velocity * scale + gap * (work.joint.mass_scale * work.joint.bias_rate)
        total = impulse * scale - _times_effective_mass(block, error)
    else:
        soft = block.soft_point
        error = velocity * soft.scale + gap * soft.rate + impulse * soft.compliance
        total = _capped(impulse * soft.scale - _times_effective_mass(block, error), soft.limit)
    _replace_impulse(block, velocities, total)


@inner
def relax_point(block: JointBlock, velocities: BodyVelocities) -> None:
    """The rigid pass, which only makes J v zero. A spring keeps its impulse."""
    velocity = _relative_velocity(block, velocities)
    total = block.point.impulse - _times_effective_mass(block, velocity)
    if block.parts & SOFT_POINT != 0:
        soft = block.soft_point
        total = select(soft.compliance > 0.0, block.point.impulse, _capped(total, soft.limit))
    _replace_impulse(block, velocities, total)
    block.point.step_impulse += total
