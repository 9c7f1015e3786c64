"""A tie: the two anchors held together, in both directions at once."""

from ecsphys.dynamics.joints.rows import spring_terms
from ecsphys.dynamics.solver.constraint_bodies import Pair, inverse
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
from ecsphys.storage.joints import LOOSE_TIE, Tie
from ecsphys.storage.workspace import JointBlock, Workspace


@inner
def _leverage(block: JointBlock) -> Wide:
    """How much turning adds, at most, to the mobility of the anchors."""
    ends, now = block.ends, block.now
    a = ends.inverse_inertia_a * dot(now.arm_a, now.arm_a)
    return a + ends.inverse_inertia_b * dot(now.arm_b, now.arm_b)


@inner
def loosen_tie(work: Workspace, block: JointBlock, tie: Lanes[Tie]) -> None:
    """Prepare springs and friction. A spring is as stiff in every direction."""
    loose, leverage = block.loose, _leverage(block)
    linear = block.ends.inverse_mass_a + block.ends.inverse_mass_b
    linear = select(linear > 0.0, linear, leverage)
    stiffening = 1.0 + leverage * inverse(linear)
    pull, drag = spring_terms(tie.hertz, tie.damping_ratio, work.h, stiffening)
    # The floor keeps `give` finite, and would take hours to slow a spring.
    drag = max(drag, 1e-7)
    rigid = tie.rigid > 0.0
    loose.rigid, loose.limit = tie.rigid, tie.strength * work.h
    loose.scale = select(rigid, work.joint.mass_scale, 1.0)
    loose.rate = select(rigid, work.joint.mass_scale * work.joint.bias_rate, pull / drag)
    loose.give = select(tie.hertz > 0.0, linear / drag, 0.0)


@inner
def weigh_tie(block: JointBlock) -> tuple[Wide, Wide]:
    """Invert the anchors' mobility. Returns its part from translation, and 1 / its determinant."""
    ends, tie, a, b = block.ends, block.tie, block.now.arm_a, block.now.arm_b
    leverage = _leverage(block)
    linear = ends.inverse_mass_a + ends.inverse_mass_b
    # Bodies that only turn cannot move an anchor along its arm, and the matrix would be singular.
    linear = select(linear > 0.0, linear, 1e-4 * leverage)
    if block.parts & LOOSE_TIE != 0:
        linear += block.loose.give
    turn_a, turn_b = a * ends.inverse_inertia_a, b * ends.inverse_inertia_b
    # As a sum of positive terms the determinant survives long arms in float32.
    scale = inverse(linear * (linear + leverage) + cross(turn_a, b) * cross(a, turn_b))
    tie.mass_xx = (linear + turn_a.x * a.x + turn_b.x * b.x) * scale
    tie.mass_xy = (turn_a.x * a.y + turn_b.x * b.y) * scale
    tie.mass_yy = (linear + turn_a.y * a.y + turn_b.y * b.y) * scale
    return linear, scale


@inner
def _weighed(block: JointBlock, v: WideVec) -> WideVec:
    tie = block.tie
    return Vec(tie.mass_xx * v.x + tie.mass_xy * v.y, tie.mass_xy * v.x + tie.mass_yy * v.y)


@inner
def _slip(block: JointBlock, pair: Pair) -> WideVec:
    turning = pair.b.spin * left(block.now.arm_b) - pair.a.spin * left(block.now.arm_a)
    return pair.b.linear - pair.a.linear + turning


@inner
def _capped(impulse: WideVec, limit: Wide) -> WideVec:
    size = length(impulse)
    return impulse * select(size > limit, limit / size, 1.0)


@inner
def _settle(block: JointBlock, pair: Pair, total: WideVec) -> None:
    ends, change = block.ends, total - block.tie.impulse
    block.tie.impulse = total
    pair.a.linear -= change * ends.inverse_mass_a
    pair.b.linear += change * ends.inverse_mass_b
    pair.a.spin -= cross(block.now.arm_a, change) * ends.inverse_inertia_a
    pair.b.spin += cross(block.now.arm_b, change) * ends.inverse_inertia_b


@inner
def solve_tie(work: Workspace, block: JointBlock, pair: Pair) -> None:
    impulse, gap, slip = block.tie.impulse, block.now.gap, _slip(block, pair)
    if block.parts & LOOSE_TIE == 0:
        scale = wide(work.joint.mass_scale)
        error = slip * scale + gap * (work.joint.mass_scale * work.joint.bias_rate)
        total = impulse * scale - _weighed(block, error)
    else:
        loose = block.loose
        error = slip * loose.scale + gap * loose.rate + impulse * loose.give
        total = _capped(impulse * loose.scale - _weighed(block, error), loose.limit)
    _settle(block, pair, total)


@inner
def relax_tie(block: JointBlock, pair: Pair) -> None:
    total = block.tie.impulse - _weighed(block, _slip(block, pair))
    if block.parts & LOOSE_TIE != 0:
        loose = block.loose
        total = select(loose.give > 0.0, block.tie.impulse, _capped(total, loose.limit))
    _settle(block, pair, total)
    block.tie.total += total
