"""Bodies into the solver's lanes, through the sub-steps, and back out."""

from ecsphys.collision.narrowphase.recycling import retrace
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
from ecsphys.storage.bodies import FIRST_SLOT, NONE, Awake, Body
from ecsphys.storage.state import State
from ecsphys.storage.workspace import Shift, Velocity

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
    return motion > 0.5 * body.thickness


@inner
def _tamed(v: Vec) -> Vec:
    return v * min(1.0, HUGE / max(abs(v.x), abs(v.y), 1.0))


@inner
def load_bodies(s: State, begin: int, end: int) -> None:
    work = s.work
    for slot in range(begin * LANES, end * LANES):
        block, lane = work.body_blocks[slot >> 3], slot & 7
        velocity, shift, pull = work.velocities[slot], work.shifts[slot], work.pulls[slot]
        block.slots[lane] = slot
        shift.offset, shift.turn = Vec(0.0, 0.0), 0.0
        pull.linear, pull.spin = Vec(0.0, 0.0), 0.0
        block.linear_damping[lane] = block.angular_damping[lane] = 0.0
        if slot < FIRST_SLOT or slot >= s.awake.count:
            velocity.linear, velocity.spin = Vec(0.0, 0.0), 0.0
            velocity.inverse_mass = shift.inverse_inertia = 0.0
            continue
        coming = s.bodies[s.awake[min(slot + AHEAD, s.awake.count - 1)].body]
        prefetch(coming)
        prefetch(coming.options)
        row = s.awake[slot].body
        body = s.bodies[row]
        # An unchanged line stays in every thread's cache.
        if work.places[row] != slot:
            work.places[row] = slot
        velocity.linear, velocity.spin = body.velocity, body.spin
        velocity.inverse_mass, shift.inverse_inertia = body.inverse_mass, body.inverse_inertia
        if s.awake[slot].kinematic:
            continue
        block.linear_damping[lane] = body.options.linear_damping
        block.angular_damping[lane] = body.options.angular_damping
        acceleration = s.gravity * select(body.inverse_mass > 0.0, body.options.gravity_scale, 0.0)
        if body.loaded:
            acceleration = _tamed(acceleration + body.force * body.inverse_mass)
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
        body, pull = gather(work.velocities, block.slots), gather(work.pulls, block.slots)
        linear = body.linear / (1.0 + h * damping.linear) + h * pull.linear
        spin = body.spin / (1.0 + h * damping.angular) + h * pull.spin
        linear *= min(s.tuning.max_speed / sqrt(dot(linear, linear)), 1.0)
        spin = clamp(spin, -s.tuning.max_spin, s.tuning.max_spin)
        if work.substep == 0:
            body.linear, body.spin = linear, spin
        else:
            body.linear = linear + (body.linear - block.free_velocity)
            body.spin = spin + (body.spin - block.free_spin)
        block.free_velocity, block.free_spin = linear, spin
        scatter(work.velocities, block.slots, body)


@inner
def integrate_positions(s: State, begin: int, end: int) -> None:
    work = s.work
    for index in range(begin, end):
        slots = work.body_blocks[index].slots
        body, shift = gather(work.velocities, slots), gather(work.shifts, slots)
        shift.offset += work.h * body.linear
        shift.turn += work.h * body.spin
        scatter(work.shifts, slots, shift)


@inner
def advance(s: State, entry: Awake, body: Body, offset: Vec, turn: float) -> None:
    """Move a body by a step's motion, and note what the later stages will ask about it."""
    tuning = s.tuning
    body.previous_center, body.previous_angle = body.center, body.angle
    body.center += offset
    body.angle += turn
    body.rotation = rotation_of(body.angle)
    body.position = body.center - rotate(body.rotation, body.local_center)
    if body.loaded:
        body.last_force, body.last_torque = body.force, body.torque
        body.loaded = dot(body.force, body.force) > 0.0 or body.torque != 0.0
        body.force, body.torque = Vec(0.0, 0.0), 0.0
    motion = length(offset) + abs(turn) * body.reach
    speed = length(body.velocity)
    if speed > 0.9999 * tuning.max_speed or abs(body.spin) > 0.9999 * tuning.max_spin:
        s.speeding = body.entity
    # Being pushed out of an overlap moves a body without giving it speed.
    liveliness = max(speed, abs(body.spin) * max(body.reach, 0.1), 0.5 * motion / tuning.dt)
    still = liveliness < tuning.sleep_speed and body.options.can_sleep
    body.still_time = select(still, body.still_time + tuning.dt, 0.0)
    entry.drowsy = (
        still & (body.still_time >= tuning.sleep_time) & tuning.sleep & (not entry.kinematic)
    )
    entry.fast = body.fast = is_fast(body, motion)
    retrace(s, entry.body, motion)
    body.slack -= motion
    entry.strayed |= body.slack < 0.0


@inner
def _is_sane(s: State, velocity: Velocity, shift: Shift) -> bool:
    """An impact can beat the speed limit for a moment, but not by this much. NaN fails too."""
    limit = 1e5 + 64.0 * s.tuning.max_speed
    linear = abs(velocity.linear.x) + abs(velocity.linear.y)
    travel = abs(shift.offset.x) + abs(shift.offset.y)
    # The same speed at the rim of something a centimetre across.
    spin_limit = 200.0 * limit + s.tuning.max_spin
    turns = (abs(velocity.spin) < spin_limit) & (abs(shift.turn) < spin_limit * s.tuning.dt)
    return (linear < limit) & (travel < limit * s.tuning.dt) & turns


@inner
def store_bodies(s: State, begin: int, end: int) -> None:
    work = s.work
    for slot in range(max(begin * LANES, FIRST_SLOT), min(end * LANES, s.awake.count)):
        entry = s.awake[slot]
        body, velocity, shift = s.bodies[entry.body], work.velocities[slot], work.shifts[slot]
        offset, turn = shift.offset, shift.turn
        if entry.kinematic:
            # Nothing pushed it, so it need not suffer the lanes' rounding.
            offset, turn = body.velocity * s.tuning.dt, body.spin * s.tuning.dt
        elif _is_sane(s, velocity, shift):
            body.velocity, body.spin = velocity.linear, velocity.spin
        else:
            body.velocity = offset = Vec(0.0, 0.0)
            body.spin = turn = 0.0
            # A solve that a plugin has borrowed has no islands.
            if body.island != NONE:
                s.islands[body.island].broken = s.broken = True
        advance(s, entry, body, offset, turn)
