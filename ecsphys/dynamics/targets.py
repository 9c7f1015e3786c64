"""Timed forces, and kinematic bodies on their way to a pose. Neither costs anything unused."""

from ecsphys.dynamics.bodies import add_force, set_velocity
from ecsphys.jit import Vec, cross, inner, kernel, rotate, rotation_of
from ecsphys.storage.bodies import AT_REST, KINEMATIC, NONE, Body
from ecsphys.storage.state import State
from ecsphys.storage.targets import KinematicTarget

ROUNDING = 1e-6
"""The share of a step below which what is left of a duration is only rounding."""


@kernel
def apply_timed_forces(s: State) -> None:
    """A force that ends within the step is weakened to match, so its impulse is exact."""
    kept, dt = 0, s.settings.dt
    for index in range(s.timed_forces.count):
        timed = s.timed_forces[index]
        body = s.bodies[timed.body]
        if body.entity != timed.entity:
            continue
        share, torque = min(timed.remaining / dt, 1.0), timed.torque
        if timed.has_point:
            torque += cross(rotate(body.rotation, timed.point - body.local_center), timed.force)
        if timed.wakes:
            add_force(s, timed.body, timed.force.x * share, timed.force.y * share, torque * share)
        elif body.solver_index != AT_REST and body.island != NONE:
            body.force += timed.force * share
            body.torque += torque * share
            body.has_force = True
        timed.remaining -= dt
        if timed.remaining > ROUNDING * dt:
            s.timed_forces[kept] = timed
            kept += 1
    s.timed_forces.count = kept


@kernel
def clear_forces(s: State, row: int) -> None:
    """Drop a body's force and torque, and its timed forces."""
    s.bodies[row].force, s.bodies[row].torque = Vec(0.0, 0.0), 0.0
    for index in range(s.timed_forces.count):
        if s.timed_forces[index].body == row:
            s.timed_forces[index].entity = -1


@inner
def _steer(s: State, target: KinematicTarget) -> None:
    """Set the velocity that covers this step's share of what is left of the way."""
    body, dt = s.bodies[target.body], s.settings.dt
    time = max(target.remaining, dt)
    spin = (target.angle - body.angle) / time if target.turns else body.spin
    # The target is for the origin, but a velocity is that of the centre of mass.
    swing = rotate(rotation_of(body.angle + spin * dt) - body.rotation, body.local_center)
    velocity = (target.position - body.position) / time + swing / dt
    set_velocity(s, target.body, velocity.x, velocity.y, spin)
    target.velocity, target.spin = body.velocity, body.spin


@inner
def _is_followed(target: KinematicTarget, body: Body) -> bool:
    """Whether the body is still there, still kinematic, and moving as the target last set it."""
    same = body.velocity.x == target.velocity.x and body.velocity.y == target.velocity.y
    same = same and (body.spin == target.spin or not target.turns)
    return same and body.entity == target.entity and body.options.kind == KINEMATIC


@kernel
def set_target(
    s: State, row: int, x: float, y: float, angle: float, turns: bool, time: float
) -> None:
    """Replaces the body's earlier target. Needs room for one more."""
    index = 0
    while index < s.kinematic_targets.count and s.kinematic_targets[index].body != row:
        index += 1
    target, body = s.kinematic_targets[index], s.bodies[row]
    if index < s.kinematic_targets.count and target.turns and _is_followed(target, body):
        body.spin = 0.0
    s.kinematic_targets.count = max(s.kinematic_targets.count, index + 1)
    target.body, target.entity, target.remaining = row, body.entity, max(time, s.settings.dt)
    target.position, target.angle, target.turns = Vec(x, y), angle, turns
    _steer(s, target)


@kernel
def steer_to_targets(s: State) -> None:
    """A body keeps its velocity until the step after it arrives, for its riders' code to read."""
    kept = 0
    for index in range(s.kinematic_targets.count):
        target = s.kinematic_targets[index]
        body = s.bodies[target.body]
        if not _is_followed(target, body):
            continue
        if target.remaining == 0.0:
            set_velocity(s, target.body, 0.0, 0.0, 0.0 if target.turns else body.spin)
            continue
        _steer(s, target)
        s.kinematic_targets[kept] = target
        kept += 1
    s.kinematic_targets.count = kept


@kernel
def finish_targets(s: State) -> None:
    """After the solve: count the step off, and take the rounding out of each arrival."""
    for index in range(s.kinematic_targets.count):
        target = s.kinematic_targets[index]
        body = s.bodies[target.body]
        if not (_is_followed(target, body) and body.options.enabled):
            continue
        target.remaining -= s.settings.dt
        if target.remaining <= ROUNDING * s.settings.dt:
            target.remaining = 0.0
            if target.turns and not body.options.fixed_rotation:
                body.angle, body.rotation = target.angle, rotation_of(target.angle)
            if not body.options.fixed_translation:
                body.position = target.position
            body.center = body.position + rotate(body.rotation, body.local_center)
