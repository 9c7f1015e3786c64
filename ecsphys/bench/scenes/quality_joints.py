"""The joint scenes of the quality table, built and run like those of the contacts."""

import math
from itertools import pairwise

from ecsphys.bench.rigs.base import DT, Rig
from ecsphys.bench.scenes.quality_contacts import STEPS, Figures, Run
from ecsphys.geometry.shapes import Circle

GRAVITY = 10.0
# The period of a pendulum released level, against that of small swings: 2 K(1/2) / pi.
WIDE_SWING = 1.1803405990160962


def _period(samples: list[float]) -> float:
    """Twice the mean time between the crossings of zero."""
    crossings = [
        step + before / (before - after)
        for step, (before, after) in enumerate(pairwise(samples))
        if (before > 0) != (after > 0)
    ]
    if len(crossings) < 2:
        return math.inf
    return 2 * DT * (crossings[-1] - crossings[0]) / (len(crossings) - 1)


def pendulum(rig: Rig) -> Run:
    """The error in its period, and the energy that it loses in ten seconds, in percent."""
    radius = 0.1
    pivot = rig.add((0, 0), Circle(0.02), kind="static")
    bob = rig.add((1, 0), Circle(radius))
    rig.hinge(pivot, bob, (0, 0))
    own_inertia = radius**2 / 2

    def run() -> Figures:
        offsets, energies = [], []
        for _ in range(STEPS):
            rig.step()
            position, _, velocity, spin = rig.motion(bob)
            moving = (velocity.dot(velocity) + own_inertia * spin**2) / 2
            offsets.append(position.x)
            energies.append(moving / GRAVITY + position.y + 1)
        period = math.tau * math.sqrt((1 + own_inertia) / GRAVITY) * WIDE_SWING
        # Velocities lag positions a little, which cancels over a whole swing.
        swing = round(period / 2 / DT)
        return 100 * (_period(offsets) / period - 1), 100 * (1 - sum(energies[-swing:]) / swing)

    return run


def spring(rig: Rig) -> Run:
    """With no gravity: the error in its frequency, and its amplitude in the tenth second."""
    stretch, length = 0.5, 2.0
    post = rig.add((0, 0), Circle(0.1), kind="static")
    weight = rig.add((length + stretch, 0), Circle(0.25))
    rig.spring(post, weight, length, 1.0)

    def run() -> Figures:
        offsets = []
        for _ in range(STEPS):
            rig.step()
            offsets.append(rig.motion(weight).position.x - length)
        amplitude = max(offsets[-round(0.25 / DT) :])
        return 100 * (1 / _period(offsets) - 1), 100 * amplitude / stretch

    return run
