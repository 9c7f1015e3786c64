"""Restitution, as impacts that are passed from body to body before the sub-steps.

A bounce applied after the solve comes too late: by then the solver has shared the momentum with
the next ball in a row, and has stopped a falling one short of the speed that it would have had.
Here each impact is settled by itself, which keeps energy, and the passes repeat until no impact is
left. The solver then holds on to each rebound for two sub-steps, so that a ball also bounces off a
box that stands on the ground.
"""

from ecsphys.collision.narrowphase.classify import horizon
from ecsphys.dynamics.solver.constraint_bodies import Pair, read_pair, write_pair
from ecsphys.dynamics.solver.contacts import coupling, push, speed_along
from ecsphys.jit import Wide, any_lane, clamp, dot, gather, inner, local, right, select, sqrt, wide
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ContactBlock

MOST_PASSES = 24


@inner
def _rebound(s: State, block: ContactBlock, k: int, approach: Wide) -> Wide:
    """The speed at which a point should leave, or 0 if it does not strike within the step."""
    extras = s.work.contact_extras[block.index]
    gap, closing, tuning = block.points[k].separation, extras.closing, s.tuning
    # Sub-steps move a body by its speed at their end, so its true speed is half a sub-step on.
    lag = 0.5 * s.work.h * closing
    # The impact is at the surface, wherever the step happens to have left the body.
    fall = 2.0 * closing * gap
    arrival = max((approach + lag) * (approach + lag) + fall, 0.0)
    kept = extras.restitution * extras.restitution * arrival
    # A weak bounce is lifted out of an overlap by the solver, and need not climb.
    lift = min(-gap * s.work.stiff.bias_rate, tuning.push_speed)
    leaving = sqrt(max(kept - select((lift > 0.0) & (lift * lift > kept), 0.0, fall), 0.0)) + lag
    strikes = (approach > tuning.restitution_threshold) & (extras.restitution > 0.0)
    strikes = strikes & (gap < approach * horizon(s)) & (gap <= 2.0 * tuning.speculative_distance)
    return select(strikes & (block.points[k].axis.mass > 0.0), max(leaving, 1e-6), 0.0)


@inner
def _strike(s: State, block: ContactBlock, is_first: bool) -> bool:
    pair, ends, extras = local(Pair), block.ends, s.work.contact_extras[block.index]
    first, second = block.points[0].axis, block.points[1].axis
    read_pair(s.work, ends, pair)
    speed_1, speed_2 = (
        speed_along(pair, block.normal, first),
        speed_along(pair, block.normal, second),
    )
    approach_1, approach_2 = -speed_1, -speed_2
    if is_first:
        pull = gather(s.work.pulls, ends.read_a).linear - gather(s.work.pulls, ends.read_b).linear
        extras.closing = dot(pull, block.normal)
        approach_1 = select(extras.owed > 0.0, max(approach_1, extras.owed), approach_1)
        approach_2 = select(extras.owed > 0.0, max(approach_2, extras.owed), approach_2)
    target_1, target_2 = _rebound(s, block, 0, approach_1), _rebound(s, block, 1, approach_2)
    if is_first:
        extras.rebound[0], extras.rebound[1] = target_1, target_2
        # A speculative contact from afar only stops the body at the surface, and bounces it next.
        waits = (target_1 + target_2 == 0.0) & (extras.owed == 0.0) & (extras.restitution > 0.0)
        extras.owed = select(
            waits & (block.approach > s.tuning.restitution_threshold), block.approach, 0.0
        )
    lack_1 = select(target_1 > 0.0, max(target_1 - speed_1, 0.0), 0.0)
    lack_2 = select(target_2 > 0.0, max(target_2 - speed_2, 0.0), 0.0)
    if not any_lane(lack_1 + lack_2 > 0.0):
        return False

    # Both points at once if both then push, so that a flat landing does not spin; else the harder.
    k11, k22 = coupling(ends, first, first), coupling(ends, second, second)
    k12 = block.coupling
    determinant = k11 * k22 - k12 * k12
    joint_1 = (k22 * lack_1 - k12 * lack_2) / determinant
    joint_2 = (k11 * lack_2 - k12 * lack_1) / determinant
    together = (min(lack_1, lack_2) > 0.0) & (determinant > 1e-4 * k11 * k22)
    together = together & (min(joint_1, joint_2) > 0.0)
    first_leads = lack_1 >= lack_2
    impulse_1 = select(together, joint_1, select(first_leads, lack_1 * first.mass, 0.0))
    impulse_2 = select(together, joint_2, select(first_leads, 0.0, lack_2 * second.mass))
    push(pair, ends, block.normal, first, impulse_1)
    push(pair, ends, block.normal, second, impulse_2)

    tangent, limit = right(block.normal), block.friction * (impulse_1 + impulse_2)
    slip = speed_along(pair, tangent, block.tangent)
    slip -= extras.tangent_speed if block.slides else wide(0.0)
    friction = clamp(-block.tangent.mass * slip, -limit, limit)
    push(pair, ends, tangent, block.tangent, friction)
    write_pair(s.work, ends, pair)
    block.total += impulse_1 + impulse_2
    block.total_tangent += friction
    struck = lack_1 + lack_2 > 0.0
    extras.owed = select(struck, 0.0, extras.owed)
    fastest = max(select(lack_1 > 0.0, approach_1, 0.0), select(lack_2 > 0.0, approach_2, 0.0))
    block.approach = select(struck, max(block.approach, fastest), block.approach)
    return True


@inner
def bounce(s: State) -> None:
    blocks, pair = s.work.contact_blocks, local(Pair)
    passes, struck = 0, True
    while struck and passes < MOST_PASSES:
        struck = False
        for index in range(blocks.count):
            if blocks[index].bounces:
                struck |= _strike(s, blocks[index], passes == 0)
        passes += 1
    # A rebound that was handed on to the next body must not be demanded again.
    for index in range(blocks.count if passes > 1 else 0):
        block, extras = blocks[index], s.work.contact_extras[index]
        if block.bounces:
            read_pair(s.work, block.ends, pair)
            for k in range(2):
                parting = speed_along(pair, block.normal, block.points[k].axis)
                extras.rebound[k] = min(extras.rebound[k], parting)
