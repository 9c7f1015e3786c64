"""Bodies into the solver's lanes, through the sub-steps, and back out."""

from ecsphys.collision.narrowphase.recycling import update_wrapped_pose
from ecsphys.jit import (
    LANES,
    Row,
    Vec,
    Wide,
    clamp,
    dot,
    gather,
    inner,
    length,
    prefetch,
    rotate,
    rotation_of,
    scatter,
    select,
    sqrt,
    view,
)
from ecsphys.storage.bodies import FIRST_AWAKE, NONE, Awake, Body
from ecsphys.storage.state import State
from ecsphys.storage.workspace import DeltaPose, Velocity

AHEAD = 6
# Far beyond any speed limit, yet its square fits a float32.
HUGE = 1e15


class _Damping(Row):
    """The start of a `BodyBlock`, seen as lanes."""

    slots: Wide
    linear: Wide
    angular: Wide


@inner
def is_fast(body: Body, motion: float) -> bool:
    """Whether a step's motion could carry a body through something."""
    return motion > 0.5 * body.min_extent


@inner
def _clamped(v: Vec) -> Vec:
    return v * min(1.0, HUGE / max(abs(v.x), abs(v.y), 1.0))


@inner
def gather_bodies(s: State, begin: int, end: int) -> None:
    work = s.work
    for solver_index in range(begin * LANES, end * LANES):
        block, lane = work.body_blocks[solver_index >> 3], solver_index & 7
        velocity, delta, pull = (
            work.velocities[solver_index],
            work.delta_poses[solver_index],
            work.accelerations[solver_index],
        )
        block.indices[lane] = solver_index
        delta.offset, delta.turn = Vec(0.0, 0.0), 0.0
        pull.linear, pull.spin = Vec(0.0, 0.0), 0.0
        block.linear_damping[lane] = block.angular_damping[lane] = 0.0
        if solver_index < FIRST_AWAKE or solver_index >= s.awake.count:
            velocity.linear, velocity.spin = Vec(0.0, 0.0), 0.0
            velocity.inverse_mass = delta.inverse_inertia = 0.0
            continue
        coming = s.bodies[s.awake[min(solver_index + AHEAD, s.awake.count - 1)].body]
        prefetch(coming)
        prefetch(coming.options)
        row = s.awake[solver_index].body
        body = s.bodies[row]
        # An unchanged line stays in every thread's cache.
        if work.solver_indices[row] != solver_index:
            work.solver_indices[row] = solver_index
        velocity.linear, velocity.spin = body.velocity, body.spin
        velocity.inverse_mass, delta.inverse_inertia = body.inverse_mass, body.inverse_inertia
        if s.awake[solver_index].kinematic:
            continue
        block.linear_damping[lane] = body.options.linear_damping
        block.angular_damping[lane] = body.options.angular_damping
        acceleration = s.gravity * select(body.inverse_mass > 0.0, body.options.gravity_scale, 0.0)
        if body.has_force:
            acceleration = _clamped(acceleration + body.force * body.inverse_mass)
            pull.spin = clamp(body.torque * body.inverse_inertia, -HUGE, HUGE)
        pull.linear = acceleration


@inner
def integrate_velocities(s: State, begin: int, end: int) -> None:
    """Apply forces, and warm start every sub-step but the first.

    The constraints' impulses sum to the change that they made to each velocity in the last
    sub-step. Applying that change again here saves a pass over all the constraints.
    """
    work = s.work
    h = work.h
    for index in range(begin, end):
        block = work.body_blocks[index]
        damping = view(_Damping, block)
        body, acceleration = (
            gather(work.velocities, block.indices),
            gather(work.accelerations, block.indices),
        )
        linear = body.linear / (1.0 + h * damping.linear) + h * acceleration.linear
        spin = body.spin / (1.0 + h * damping.angular) + h * acceleration.spin
        linear *= min(s.settings.max_speed / sqrt(dot(linear, linear)), 1.0)
        spin = clamp(spin, -s.settings.max_spin, s.settings.max_spin)
        if work.substep == 0:
            body.linear, body.spin = linear, spin
        else:
            body.linear = linear + (body.linear - block.free_velocity)
            body.spin = spin + (body.spin - block.free_spin)
        block.free_velocity, block.free_spin = linear, spin
        scatter(work.velocities, block.indices, body)


@inner
def integrate_positions(s: State, begin: int, end: int) -> None:
    work = s.work
    for index in range(begin, end):
        slots = work.body_blocks[index].indices
        body, delta = gather(work.velocities, slots), gather(work.delta_poses, slots)
        delta.offset += work.h * body.linear
        delta.turn += work.h * body.spin
        scatter(work.delta_poses, slots, delta)


@inner
def finalize_body(s: State, entry: Awake, body: Body, offset: Vec, turn: float) -> None:
    """Move a body by a step's motion, and note what the later stages will ask about it."""
    settings = s.settings
    body.previous_center, body.previous_angle = body.center, body.angle
    body.center += offset
    body.angle += turn
    body.rotation = rotation_of(body.angle)
    body.position = body.center - rotate(body.rotation, body.local_center)
    if body.has_force:
        body.last_force, body.last_torque = body.force, body.torque
        body.has_force = dot(body.force, body.force) > 0.0 or body.torque != 0.0
        body.force, body.torque = Vec(0.0, 0.0), 0.0
    motion = length(offset) + abs(turn) * body.max_extent
    speed = length(body.velocity)
    if speed > 0.9999 * settings.max_speed or abs(body.spin) > 0.9999 * settings.max_spin:
        s.speed_limited_entity = body.entity
    # Being pushed out of an overlap moves a body without giving it speed.
    sleep_velocity = max(
        speed, abs(body.spin) * max(body.max_extent, 0.1), 0.5 * motion / settings.dt
    )
    still = sleep_velocity < settings.sleep_speed and body.options.can_sleep
    body.still_time = select(still, body.still_time + settings.dt, 0.0)
    entry.ready_to_sleep = (
        still & (body.still_time >= settings.sleep_time) & settings.sleep & (not entry.kinematic)
    )
    entry.fast = body.fast = is_fast(body, motion)
    update_wrapped_pose(s, entry.body, motion)
    body.fat_box_margin -= motion
    entry.left_fat_box |= body.fat_box_margin < 0.0


@inner
def _is_finite_and_bounded(s: State, velocity: Velocity, delta: DeltaPose) -> bool:
    """An impact can beat the speed limit for a moment, but not by this much. NaN fails too."""
    limit = 1e5 + 64.0 * s.settings.max_speed
    linear = abs(velocity.linear.x) + abs(velocity.linear.y)
    travel = abs(delta.offset.x) + abs(delta.offset.y)
    # The same speed at the rim of something a centimetre across.
    spin_limit = 200.0 * limit + s.settings.max_spin
    turns = (abs(velocity.spin) < spin_limit) & (abs(delta.turn) < spin_limit * s.settings.dt)
    return (linear < limit) & (travel < limit * s.settings.dt) & turns


@inner
def store_bodies(s: State, begin: int, end: int) -> None:
    work = s.work
    for solver_index in range(max(begin * LANES, FIRST_AWAKE), min(end * LANES, s.awake.count)):
        entry = s.awake[solver_index]
        body, velocity, delta = (
            s.bodies[entry.body],
            work.velocities[solver_index],
            work.delta_poses[solver_index],
        )
        offset, turn = delta.offset, delta.turn
        if entry.kinematic:
            # Nothing pushed it, so it need not suffer the lanes' rounding.
            offset, turn = body.velocity * s.settings.dt, body.spin * s.settings.dt
        elif _is_finite_and_bounded(s, velocity, delta):
            body.velocity, body.spin = velocity.linear, velocity.spin
        else:
            body.velocity = offset = Vec(0.0, 0.0)
            body.spin = turn = 0.0
            # A solve that a plugin has borrowed has no islands.
            if body.island != NONE:
                s.islands[body.island].diverged = s.diverged = True
        finalize_body(s, entry, body, offset, turn)
