"""Warm starting: an impulse stays with the features that met, wherever their point is listed."""

import math
import random

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys.algorithms import Solution

LEFT, RIGHT = 3.0, 7.0


class Puppeteer:
    """A solver that turns a body as it is told, and loads its left and right points unequally."""

    def __init__(self):
        self.turn = 0.0

    @ep.hookimpl
    def register_algorithms(self, registry):
        registry.add("solver", "puppeteer", lambda: self)

    def solve(self, bodies, contacts, settings):
        assert contacts.counts.tolist() == [2]
        first_x, second_x = contacts.anchors_a[0, :, 0]
        self.left_is_first = bool(first_x < second_x)
        order = slice(None, None, 1 if self.left_is_first else -1)
        self.warm_start = contacts.normal_impulses[0, order].tolist()
        return Solution(
            bodies.velocities,
            bodies.angular_velocities,
            np.zeros_like(bodies.velocities),
            self.turn * (bodies.inverse_masses > 0),
            np.array([[LEFT, RIGHT][order]]),
            np.zeros(1),
        )


def stack(shape, height, base_width, x, in_order=True, narrowphase="sat"):
    puppeteer = Puppeteer()
    world = ep.World(
        plugins=[puppeteer],
        solver="puppeteer",
        narrowphase=narrowphase,
        settings=ep.Settings(recycle_distance=0, sleep=False),
    )
    base = ep.Transform((0, -1)), ep.Collider(ep.Box(base_width, 2))
    top = ep.Transform((x, height - 0.002)), ep.RigidBody(), ep.Collider(shape)
    for components in (base, top) if in_order else (top, base):
        world.spawn(*components)
    return world, puppeteer


# Each stands a `size` below its centre, on a face that is about two of them wide.
SHAPES = {
    "box": lambda size: ep.Box(2 * size, 2 * size),
    "rounded box": lambda size: ep.Box(2 * size, 2 * size, radius=size / 5),
    "capsule": lambda size: ep.Capsule((-size, 0), (size, 0), size),
    "trapezium": lambda size: ep.Polygon(
        [(-size, -size), (size, -size), (size / 2, size), (-size / 2, size)]
    ),
}


@pytest.mark.parametrize("narrowphase", ["sat", "gjk"])
@pytest.mark.parametrize("in_order", [True, False])
# Over an edge, the two shapes also take turns to lend the reference face.
@pytest.mark.parametrize("place", ["on a floor", "over an edge"])
@pytest.mark.parametrize("shape", SHAPES)
def test_impulses_stay_with_their_corners_as_a_body_rocks(shape, place, in_order, narrowphase):
    chance = random.Random(f"{shape} {place} {in_order} {narrowphase}")
    size = chance.uniform(0.2, 3)
    x = chance.uniform(-size, size) / 2 + (10 if place == "over an edge" else 0)
    world, puppeteer = stack(SHAPES[shape](size), size, 20, x, in_order, narrowphase)
    angle, orders = 0.0, set()
    for step in range(8):
        puppeteer.turn = (-1) ** step * chance.uniform(0.002, 0.004) / size - angle
        angle += puppeteer.turn
        world.step()
        assert puppeteer.warm_start == approx([LEFT, RIGHT] if step else [0, 0])
        orders.add(puppeteer.left_is_first)
    assert orders == {True, False}


@pytest.mark.parametrize("size", [0.3, 2])
def test_corners_that_have_just_come_down_start_with_no_impulse(size):
    world, puppeteer = stack(SHAPES["box"](size), size, 20, 0)
    puppeteer.turn = math.pi
    world.settings.ccd = "off"
    world.step(2)
    assert puppeteer.warm_start == [0, 0]


@pytest.mark.parametrize("size", [0.2, 1, 3])
def test_reference_face_does_not_flicker_between_faces_that_lie_on_each_other(size):
    box = ep.Box(size, size)
    for tilt in (-1e-4, -1e-5, 1e-5, 1e-4):
        found = ep.manifold(box, (0, 0, 0), box, (size / 3, size - 0.002, tilt))
        assert found.normal == approx((0, 1), abs=1e-9)
