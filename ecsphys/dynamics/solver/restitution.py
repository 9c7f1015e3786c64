"""Restitution, as impacts that are passed from body to body before the sub-steps.

A bounce applied after the solve comes too late: by then the solver has shared the momentum with
the next ball in a row, and has stopped a falling one short of the speed that it would have had.
Here each impact is settled by itself, which keeps energy, and the passes repeat until no impact is
left. The solver then holds on to each rebound for two sub-steps, so that a ball also bounces off a
box that stands on the ground.
"""

from ecsphys.collision.narrowphase.classify import horizon
from ecsphys.dynamics.solver.constraint_bodies import (
    BodyVelocities,
    gather_velocities,
    scatter_velocities,
)
from ecsphys.dynamics.solver.contacts import apply_impulse, k_entry, relative_velocity
from ecsphys.jit import Wide, any_lane, clamp, dot, gather, inner, local, right, select, sqrt, wide
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ContactBlock

MOST_PASSES = 24


@inner
def _restitution_speed(s: State, block: ContactBlock, k: int, approach: Wide) -> Wide:
    """The speed at which a point should leave, or 0 if it does not strike within the step."""
    optional = s.work.optional_rows[block.index]
    gap, closing, settings = block.points[k].separation, optional.closing, s.settings
    # Sub-steps move a body by its speed at their end, so its true speed is half a sub-step on.
    lag = 0.5 * s.work.h * closing
    # The impact is at the surface, wherever the step happens to have left the body.
    fall = 2.0 * closing * gap
    arrival = max((approach + lag) * (approach + lag) + fall, 0.0)
    kept = optional.restitution * optional.restitution * arrival
    # A weak bounce is lifted out of an overlap by the solver, and need not climb.
    lift = min(-gap * s.work.stiff.bias_rate, settings.push_speed)
    leaving = sqrt(max(kept - select((lift > 0.0) & (lift * lift > kept), 0.0, fall), 0.0)) + lag
    tois = (approach > settings.restitution_threshold) & (optional.restitution > 0.0)
    tois = tois & (gap < approach * horizon(s)) & (gap <= 2.0 * settings.speculative_distance)
    return select(tois & (block.points[k].row.effective_mass > 0.0), max(leaving, 1e-6), 0.0)


@inner
def _apply_restitution(s: State, block: ContactBlock, is_first: bool) -> bool:
    velocities, bodies, optional = (
        local(BodyVelocities),
        block.bodies,
        s.work.optional_rows[block.index],
    )
    first, second = block.points[0].row, block.points[1].row
    gather_velocities(s.work, bodies, velocities)
    speed_1, speed_2 = (
        relative_velocity(velocities, block.normal, first),
        relative_velocity(velocities, block.normal, second),
    )
    approach_1, approach_2 = -speed_1, -speed_2
    if is_first:
        acceleration = (
            gather(s.work.accelerations, bodies.read_a).linear
            - gather(s.work.accelerations, bodies.read_b).linear
        )
        optional.closing = dot(acceleration, block.normal)
        approach_1 = select(
            optional.deferred_bounce_speed > 0.0,
            max(approach_1, optional.deferred_bounce_speed),
            approach_1,
        )
        approach_2 = select(
            optional.deferred_bounce_speed > 0.0,
            max(approach_2, optional.deferred_bounce_speed),
            approach_2,
        )
    target_1, target_2 = (
        _restitution_speed(s, block, 0, approach_1),
        _restitution_speed(s, block, 1, approach_2),
    )
    if is_first:
        optional.rebound[0], optional.rebound[1] = target_1, target_2
        # A speculative contact from afar only stops the body at the surface, and bounces it next.
        waits = (
            (target_1 + target_2 == 0.0)
            & (optional.deferred_bounce_speed == 0.0)
            & (optional.restitution > 0.0)
        )
        optional.deferred_bounce_speed = select(
            waits & (block.approach > s.settings.restitution_threshold), block.approach, 0.0
        )
    deficit_1 = select(target_1 > 0.0, max(target_1 - speed_1, 0.0), 0.0)
    deficit_2 = select(target_2 > 0.0, max(target_2 - speed_2, 0.0), 0.0)
    if not any_lane(deficit_1 + deficit_2 > 0.0):
        return False

    # Both points at once if both then push, so that a flat landing does not spin; else the harder.
    k11, k22 = k_entry(bodies, first, first), k_entry(bodies, second, second)
    k12 = block.k12
    determinant = k11 * k22 - k12 * k12
    joint_1 = (k22 * deficit_1 - k12 * deficit_2) / determinant
    joint_2 = (k11 * deficit_2 - k12 * deficit_1) / determinant
    together = (min(deficit_1, deficit_2) > 0.0) & (determinant > 1e-4 * k11 * k22)
    together = together & (min(joint_1, joint_2) > 0.0)
    first_leads = deficit_1 >= deficit_2
    impulse_1 = select(
        together, joint_1, select(first_leads, deficit_1 * first.effective_mass, 0.0)
    )
    impulse_2 = select(
        together, joint_2, select(first_leads, 0.0, deficit_2 * second.effective_mass)
    )
    apply_impulse(velocities, bodies, block.normal, first, impulse_1)
    apply_impulse(velocities, bodies, block.normal, second, impulse_2)

    tangent, limit = right(block.normal), block.friction * (impulse_1 + impulse_2)
    slip = relative_velocity(velocities, tangent, block.tangent)
    slip -= optional.tangent_speed if block.slides else wide(0.0)
    friction = clamp(-block.tangent.effective_mass * slip, -limit, limit)
    apply_impulse(velocities, bodies, tangent, block.tangent, friction)
    scatter_velocities(s.work, bodies, velocities)
    block.total += impulse_1 + impulse_2
    block.total_tangent += friction
    struck = deficit_1 + deficit_2 > 0.0
    optional.deferred_bounce_speed = select(struck, 0.0, optional.deferred_bounce_speed)
    fastest = max(
        select(deficit_1 > 0.0, approach_1, 0.0), select(deficit_2 > 0.0, approach_2, 0.0)
    )
    block.approach = select(struck, max(block.approach, fastest), block.approach)
    return True


@inner
def solve_restitution(s: State) -> None:
    blocks, velocities = s.work.contact_blocks, local(BodyVelocities)
    passes, struck = 0, True
    while struck and passes < MOST_PASSES:
        struck = False
        for index in range(blocks.count):
            if blocks[index].bounces:
                struck |= _apply_restitution(s, blocks[index], passes == 0)
        passes += 1
    # A rebound that was handed on to the next body must not be demanded again.
    for index in range(blocks.count if passes > 1 else 0):
        block, optional = blocks[index], s.work.optional_rows[index]
        if block.bounces:
            gather_velocities(s.work, block.bodies, velocities)
            for k in range(2):
                parting = relative_velocity(velocities, block.normal, block.points[k].row)
                optional.rebound[k] = min(optional.rebound[k], parting)
