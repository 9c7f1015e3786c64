"""Soft constraints."""

from ecsphys.jit import inner
from ecsphys.storage.workspace import Softness


@inner
def make_soft(softness: Softness, hertz: float, damping_ratio: float, h: float) -> None:
    omega = TAU * hertz
    stiffness = 2.0 * damping_ratio + h * omega
    softness.bias_rate = omega / stiffness
    softness.mass_scale = 1.0 - 1.0 / (1.0 + h * omega * stiffness)


TAU = 6.283185307179586
