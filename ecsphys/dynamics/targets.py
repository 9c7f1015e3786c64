"""Forces that last, and kinematic bodies on their way. None of this runs unless there are some."""

from ecsphys.dynamics.bodies import add_force, set_velocity
from ecsphys.jit import Vec, cross, inner, kernel, rotate, rotation_of
from ecsphys.storage.bodies import AT_REST, KINEMATIC, NONE, Body
from ecsphys.storage.state import State
from ecsphys.storage.targets import Move

# The share of a step below which what is left of a duration is only rounding.
ROUNDING = 1e-6


@kernel
def apply_pushes(s: State) -> None:
    """A push that ends within the step is weakened to match, so its impulse is exact."""
    kept, dt = 0, s.tuning.dt
    for index in range(s.pushes.count):
        push = s.pushes[index]
        body = s.bodies[push.body]
        if body.entity != push.entity:
            continue
        share, torque = min(push.remaining / dt, 1.0), push.torque
        if push.has_point:
            torque += cross(rotate(body.rotation, push.point - body.local_center), push.force)
        if push.wakes:
            add_force(s, push.body, push.force.x * share, push.force.y * share, torque * share)
        elif body.slot != AT_REST and body.island != NONE:
            body.force += push.force * share
            body.torque += torque * share
            body.loaded = True
        push.remaining -= dt
        if push.remaining > ROUNDING * dt:
            s.pushes[kept] = push
            kept += 1
    s.pushes.count = kept


@kernel
def clear_forces(s: State, row: int) -> None:
    s.bodies[row].force, s.bodies[row].torque = Vec(0.0, 0.0), 0.0
    for index in range(s.pushes.count):
        if s.pushes[index].body == row:
            s.pushes[index].entity = -1


@inner
def _steer(s: State, move: Move) -> None:
    """Set the velocity that covers this step's share of what is left of the way."""
    body, dt = s.bodies[move.body], s.tuning.dt
    time = max(move.remaining, dt)
    spin = (move.angle - body.angle) / time if move.turns else body.spin
    swing = rotate(rotation_of(body.angle + spin * dt) - body.rotation, body.local_center)
    velocity = (move.position - body.position) / time + swing / dt
    set_velocity(s, move.body, velocity.x, velocity.y, spin)
    move.velocity, move.spin = body.velocity, body.spin


@inner
def _is_followed(move: Move, body: Body) -> bool:
    same = body.velocity.x == move.velocity.x and body.velocity.y == move.velocity.y
    same = same and (body.spin == move.spin or not move.turns)
    return same and body.entity == move.entity and body.options.kind == KINEMATIC


@kernel
def start_move(
    s: State, row: int, x: float, y: float, angle: float, turns: bool, time: float
) -> None:
    """Replaces the body's earlier move. Needs room for one more."""
    index = 0
    while index < s.moves.count and s.moves[index].body != row:
        index += 1
    move, body = s.moves[index], s.bodies[row]
    if index < s.moves.count and move.turns and _is_followed(move, body):
        body.spin = 0.0
    s.moves.count = max(s.moves.count, index + 1)
    move.body, move.entity, move.remaining = row, body.entity, max(time, s.tuning.dt)
    move.position, move.angle, move.turns = Vec(x, y), angle, turns
    _steer(s, move)


@kernel
def steer_moves(s: State) -> None:
    """A body keeps its velocity until the step after it arrives, for its riders' code to read."""
    kept = 0
    for index in range(s.moves.count):
        move = s.moves[index]
        body = s.bodies[move.body]
        if not _is_followed(move, body):
            continue
        if move.remaining == 0.0:
            set_velocity(s, move.body, 0.0, 0.0, 0.0 if move.turns else body.spin)
            continue
        _steer(s, move)
        s.moves[kept] = move
        kept += 1
    s.moves.count = kept


@kernel
def finish_moves(s: State) -> None:
    """After the solve: count the step off, and take the rounding out of each arrival."""
    for index in range(s.moves.count):
        move = s.moves[index]
        body = s.bodies[move.body]
        if not (_is_followed(move, body) and body.options.enabled):
            continue
        move.remaining -= s.tuning.dt
        if move.remaining <= ROUNDING * s.tuning.dt:
            move.remaining = 0.0
            if move.turns and not body.options.fixed_rotation:
                body.angle, body.rotation = move.angle, rotation_of(move.angle)
            if not body.options.fixed_translation:
                body.position = move.position
            body.center = body.position + rotate(body.rotation, body.local_center)
