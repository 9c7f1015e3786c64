"""Soft constraints: a constraint as a damped spring, after Erin Catto's soft step.

Take a constraint with position error C, velocity v = dC/dt and effective mass m. A spring with
the frequency omega = TAU * hertz has the stiffness m omega^2 and the damping
2 m damping_ratio omega. Implicit Euler takes its force at the end of a sub-step h, when the
velocity is v_new and the error is C + h v_new. So its impulse in that sub-step is

    total = -h m (omega^2 (C + h v_new) + 2 damping_ratio omega v_new)
          = -h m omega damping (v_new + bias_rate C)

    damping   = 2 damping_ratio + h omega
    bias_rate = omega / damping

The bodies already carry the accumulated `impulse`, so v_new = v + (total - impulse) / m. Hence

    total      = mass_scale (impulse - m (v + bias_rate C))
    mass_scale = 1 - 1 / (1 + h omega damping)

That is a rigid constraint's impulse with a Baumgarte bias, scaled down. Neither coefficient
depends on the mass, so one `Softness` serves many constraints.

Box2D solves for the increment, total - impulse. That has a further term, -impulse_scale * impulse,
with impulse_scale = 1 - mass_scale. Solving for the total needs no third coefficient.
"""

from ecsphys.jit import TAU, inner
from ecsphys.storage.workspace import Softness


@inner
def make_soft(softness: Softness, hertz: float, damping_ratio: float, h: float) -> None:
    omega = TAU * hertz
    damping = 2.0 * damping_ratio + h * omega
    softness.bias_rate = omega / damping
    softness.mass_scale = 1.0 - 1.0 / (1.0 + h * omega * damping)
