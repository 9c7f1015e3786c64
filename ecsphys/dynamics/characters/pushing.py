"""What a character does to dynamic bodies.

To the solver a kinematic body is infinitely heavy. So a character stops short of a dynamic body,
and gives it only the impulse that it can afford:

    impulse = min(mass * (speed - the body's speed), push_force * dt)
"""

from ecsphys.dynamics.bodies import add_force, set_velocity
from ecsphys.jit import Vec, cross, dot, inner, length
from ecsphys.storage.bodies import AT_REST
from ecsphys.storage.characters import Controller
from ecsphys.storage.state import State


@inner
def push(s: State, c: Controller, row: int, direction: Vec, speed: float) -> None:
    """Push through the centre of mass, so that a crate slides and does not tip."""
    body = s.bodies[row]
    shortfall = speed - dot(body.velocity, direction)
    impulse = min(body.mass * shortfall, c.push_force * s.settings.dt)
    if impulse > 0.0:
        velocity = body.velocity + direction * (impulse * body.inverse_mass)
        set_velocity(s, row, velocity.x, velocity.y, body.spin)


@inner
def weigh_on(s: State, c: Controller, row: int, arm: Vec, wakes: bool) -> None:
    """Press on a body at `arm` from its centre. A load that does not wake it lets it sleep."""
    body, weight = s.bodies[row], c.up * (-c.mass * length(s.gravity))
    if wakes:
        add_force(s, row, weight.x, weight.y, cross(arm, weight))
    elif body.solver_index != AT_REST:
        body.force += weight
        body.torque += cross(arm, weight)
        body.has_force = True
