"""The quality table's scenes of things that must come to rest, or at least gain no energy."""

import math
import random
from typing import Any

from ecsphys.bench.rigs.base import DT, Rig
from ecsphys.bench.scenes.quality_contacts import STEPS, Figures, Run
from ecsphys.bench.scenes.speed import ground, open_bin
from ecsphys.geometry.base import Shape
from ecsphys.geometry.shapes import Box, Circle, RegularPolygon

PATIENCE = 30.0
"""The seconds that a pit is given to fall asleep."""

STEPS_BETWEEN_LOOKS = 6


def pit(rig: Rig, seed: int = 0, count: int = 200, mixed: bool = False) -> Run:
    """The seconds until all that was dropped in a bin is asleep, or infinity."""
    across = max(9, round(0.64 * math.sqrt(count)))
    open_bin(rig, across + 1, 2 * count / across + 5)
    chance, bodies = random.Random(seed), []
    for index in range(count):
        row, column = divmod(index, across)
        shape: Shape = Circle(0.5)
        if mixed:
            size = chance.uniform(0.3, 0.5)
            shape = (Circle(size), Box(1.6 * size, 1.2 * size), RegularPolygon(5, size))[index % 3]
        x = (column - (across - 1) / 2) * (1 + 0.8 / across) + chance.uniform(-0.4, 0.4) / across
        bodies.append(rig.add((x, 0.6 + 1.1 * row), shape, angle=chance.uniform(0, math.tau)))

    def run() -> Figures:
        for look in range(1, round(PATIENCE / DT / STEPS_BETWEEN_LOOKS) + 1):
            rig.step(STEPS_BETWEEN_LOOKS)
            if all(map(rig.asleep, bodies)):
                return (look * STEPS_BETWEEN_LOOKS * DT,)
        return (math.inf,)

    return run


def house_of_cards(rig: Rig, storeys: int = 5, height: float = 0.4) -> Run:
    """How far the card that moved most has gone, in millimetres."""
    ground(rig, friction=0.7)
    card, lean = Box(height / 200, height), math.radians(25)
    pitch, rise = 0.875 * height, 0.925 * height
    cards: list[Any] = []
    for storey in range(storeys):
        y = 0.45 * height + storey * rise
        for pair in range(storeys - storey):
            x = (pair + storey / 2) * pitch
            if pair < storeys - storey - 1:
                flat = (x + 0.625 * height, y + 0.4625 * height)
                cards.append(rig.add(flat, card, angle=math.pi / 2, friction=0.7))
            cards.append(rig.add((x, y), card, angle=-lean, friction=0.7))
            cards.append(rig.add((x + pitch / 2, y), card, angle=lean, friction=0.7))

    def run() -> Figures:
        starts = [rig.motion(each).position for each in cards]
        rig.step(STEPS)
        ends = (rig.motion(each).position for each in cards)
        return (1e3 * max((end - start).length for start, end in zip(starts, ends, strict=True)),)

    return run
