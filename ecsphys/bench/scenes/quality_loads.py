"""The quality table's scenes of light things under heavy loads.

Each ends its figures with the most that its energy rose above the start. That is in percent of the
potential energy at stake: above the ground, or above the lowest that the scene could hang. With
no gravity, it is in percent of the kinetic energy.
"""

import math
import random
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from ecsphys.bench.rigs.base import BodyState, Point, Rig
from ecsphys.bench.scenes.quality_contacts import STEPS, Figures, Run
from ecsphys.bench.scenes.speed import ground
from ecsphys.geometry.shapes import Box, Circle
from ecsphys.geometry.vector import Vec2

GRAVITY = 10.0
DROP_STEPS = 150


class Block(NamedTuple):
    body: Any
    box: Box
    mass: float
    gravity: float

    def energy(self, state: BodyState) -> float:
        gyration = (self.box.width**2 + self.box.height**2) / 12
        moving = state.velocity.dot(state.velocity) + gyration * state.spin**2
        return self.mass * (moving / 2 + self.gravity * state.position.y)


class Structure:
    """Boxes whose energy is followed."""

    def __init__(self, rig: Rig, gravity: float = GRAVITY) -> None:
        self.rig, self.gravity, self.gain = rig, gravity, 0.0
        self.blocks: list[Block] = []

    def add(self, position: Point, box: Box, density: float = 1.0, **traits: Any) -> Any:
        body = self.rig.add(position, box, density=density, **traits)
        self.blocks.append(Block(body, box, density * box.width * box.height, self.gravity))
        return body

    def states(self) -> list[BodyState]:
        return [self.rig.motion(block.body) for block in self.blocks]

    def energy(self, states: list[BodyState]) -> float:
        return sum(map(Block.energy, self.blocks, states))

    def steps(self, count: int = STEPS) -> Iterator[list[BodyState]]:
        start = self.energy(self.states())
        for _ in range(count):
            self.rig.step()
            yield (states := self.states())
            self.gain = max(self.gain, self.energy(states) - start)

    def worst(self, measure: Callable[[list[BodyState]], float], count: int = STEPS) -> float:
        """The most that a length comes to in any step, in millimetres."""
        return 1e3 * max(map(measure, self.steps(count)))

    def hanging_stake(self, length: float) -> float:
        """What a row of links loses in falling from level to plumb."""
        weights = (GRAVITY * block.mass for block in self.blocks)
        return sum(weight * (index + 0.5) * length for index, weight in enumerate(weights))


def _loaded_pyramid(rig: Rig, density: float, base: int, size: float, height: float) -> Structure:
    ground(rig)
    stack, box = Structure(rig), Box(size, size)
    for row in range(base):
        for column in range(base - row):
            stack.add((size * (column - (base - row - 1) / 2), size * (row + 0.5)), box)
    stack.add((0, size * (base + 0.5) + height), box, density)
    return stack


def resting_load(rig: Rig, density: float = 1000, base: int = 5, size: float = 1.0) -> Run:
    """How far a dense box sinks on a pyramid, in millimetres."""
    stack = _loaded_pyramid(rig, density, base, size, 0.0)

    def run() -> Figures:
        stake = stack.energy(stack.states())
        *_, last = stack.steps()
        return 1e3 * (size * (base + 0.5) - last[-1].position.y), 100 * stack.gain / stake

    return run


def _overlap(size: float, a: BodyState, b: BodyState) -> float:
    """Of two equal squares, by the separating axis test."""
    turn = b.angle - a.angle
    reach = size * (1 + abs(math.cos(turn)) + abs(math.sin(turn))) / 2
    apart = b.position - a.position
    return reach - max(abs(x) for each in (a, b) for x in apart.rotated(-each.angle))


def dropped_load(
    rig: Rig, density: float = 1000, base: int = 5, size: float = 1.0, height: float = 2.0
) -> Run:
    """The deepest that any box is in another or in the ground, in millimetres."""
    stack = _loaded_pyramid(rig, density, base, size, height)

    def deepest(states: list[BodyState]) -> float:
        pairs = combinations(states, 2)
        near = (pair for pair in pairs if (pair[0].position - pair[1].position).length < 1.5 * size)
        sunk = (
            size * (abs(math.cos(each.angle)) + abs(math.sin(each.angle))) / 2 - each.position.y
            for each in states
        )
        return max([*sunk, *(_overlap(size, *pair) for pair in near)])

    def run() -> Figures:
        stake = stack.energy(stack.states())
        return stack.worst(deepest, DROP_STEPS), 100 * stack.gain / stake

    return run


def _widest_gap(links: list[BodyState], length: float, far_end: Vec2 | None = None) -> float:
    """In a row of links that starts at the origin."""
    widest, end = 0.0, Vec2(0, 0)
    for position, angle, _, _ in links:
        half = Vec2(length / 2, 0).rotated(angle)
        widest, end = max(widest, (position - half - end).length), position + half
    return widest if far_end is None else max(widest, (far_end - end).length)


def _row(
    rig: Rig, join: Callable[[Any, Any, Point], None], densities: list[float], length: float
) -> Structure:
    row, last = Structure(rig), rig.add((0, 0), Circle(0.05 * length), kind="static")
    for index, density in enumerate(densities):
        link = row.add((length * (index + 0.5), 0), Box(length, 0.2 * length), density)
        join(last, link, (length * index, 0))
        last = link
    return row


def heavy_chain(rig: Rig, density: float = 100, count: int = 20, length: float = 1.0) -> Run:
    """The widest gap that any hinge opens, in millimetres."""
    chain = _row(rig, rig.hinge, [1.0] * (count - 1) + [density], length)

    def run() -> Figures:
        widest = chain.worst(lambda links: _widest_gap(links, length))
        return widest, 100 * chain.gain / chain.hanging_stake(length)

    return run


def cantilever(rig: Rig, count: int = 10, length: float = 1.0) -> Run:
    """How far the tip of a welded row droops, in millimetres."""
    beam = _row(rig, rig.weld, [1.0] * count, length)

    def run() -> Figures:
        *_, last = beam.steps()
        tip = last[-1].position + Vec2(length / 2, 0).rotated(last[-1].angle)
        return 1e3 * abs(tip.y), 100 * beam.gain / beam.hanging_stake(length)

    return run


def bridge(
    rig: Rig, ratio: float = 1000, count: int = 20, slope: float = 0.3, height: float = 0.5
) -> Run:
    """The widest gap, in millimetres, or infinity if the load falls through.

    The planks start on an arc that leaves each bank at `slope`. What is at stake is the load's
    height above the middle plank, and the arc's depth.
    """
    deck, plank, end = Structure(rig), Box(1, 0.2), Vec2(0, 0)
    last, depth = rig.add(end, Circle(0.05), kind="static"), 0.0
    for index in range(count):
        angle = slope * (2 * index / (count - 1) - 1)
        along = Vec2(1, 0).rotated(angle)
        link = deck.add(end + along / 2, plank, angle=angle)
        rig.hinge(last, link, end)
        last, end = link, end + along
        depth = max(depth, -end.y)
    rig.hinge(last, rig.add(end, Circle(0.05), kind="static"), end)
    deck.add((end.x / 2 + 0.25, 0.65 + height - depth), Box(1, 1), 0.2 * ratio)

    def run() -> Figures:
        widest = deck.worst(lambda states: _widest_gap(states[:-1], 1.0, end))
        *planks, load = deck.states()
        holds = load.position.y > min(each.position.y for each in planks)
        stake = GRAVITY * deck.blocks[-1].mass * (0.65 + height + depth)
        return widest if holds else math.inf, 100 * deck.gain / stake

    return run


def redundant_welds(rig: Rig, seed: int = 0, count: int = 60) -> Run:
    """The farthest that a corner of a box gets, in millimetres, when it is welded many times."""
    chance, held = random.Random(seed), Structure(rig)
    wall = rig.add((-2, 0), Box(1, 1), kind="static")
    box = held.add((0, 0), Box(1, 1))
    for _ in range(count):
        rig.weld(wall, box, (chance.uniform(-2, 2), chance.uniform(-2, 2)))

    def moved(states: list[BodyState]) -> float:
        return states[0].position.length + abs(states[0].angle) * math.sqrt(0.5)

    def run() -> Figures:
        return held.worst(moved), 100 * held.gain / held.hanging_stake(1.0)

    return run


def welded_hub(rig: Rig, count: int = 60, radius: float = 3.0, spin: float = 0.5) -> Run:
    """The farthest that any box strays from its place round a free hub, in millimetres."""
    star, box = Structure(rig, gravity=0.0), Box(1, 1)
    hub = star.add((0, 0), box, spin=spin, sensor=True)
    places = [Vec2(radius, 0).rotated(math.tau * index / count) for index in range(count)]
    for place in places:
        velocity = -spin * place.y, spin * place.x
        rig.weld(hub, star.add(place, box, velocity=velocity, spin=spin, sensor=True), place)

    def strayed(states: list[BodyState]) -> float:
        middle, *ends = states
        found = ((each.position - middle.position).rotated(-middle.angle) for each in ends)
        return max((now - place).length for now, place in zip(found, places, strict=True))

    def run() -> Figures:
        stake = star.energy(star.states())
        return star.worst(strayed), 100 * star.gain / stake

    return run
