"""Scenes for surfaces, filters, sensors, queries and each CCD mode."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.components.appearance import Style
from ecsphys.components.filters import Filter
from ecsphys.components.one_way import OneWay
from ecsphys.components.path import Path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.shapes import Box, Capsule, Circle
from ecsphys.geometry.vector import Vec2
from ecsphys.settings import CCD_MODES, CcdMode
from ecsphys.testbed.scenes.characters import character, planet, top_down
from ecsphys.testbed.scenes.kit import CHALK, by_name, every, fixed, label, loose, room
from ecsphys.testbed.scenes.shapes import MAKERS

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.render.canvas import Canvas

RED, GREEN, BLUE, GOLD = "#ff6b6b", "#6bff95", "#4dd2ff", "#ffd93d"


def surfaces(scene: Scene) -> None:
    """Restitution from 0 to 1, and friction from 0 to 0.6."""
    world = room(scene)
    for index in range(6):
        loose(world, (1.7 * index - 11, 9), Circle(0.5), restitution=index / 5)
        label(world, (1.7 * index - 11, 10.5), f"{index / 5:g}")
    for index in range(4):
        middle, grip = Vec2(5, 10.5 - 2.7 * index), index / 5
        fixed(world, middle, Box(10, 0.2), angle=-0.35, friction=grip)
        loose(world, middle + Vec2(-4, 0.5).rotated(-0.35), Box(1, 0.8), angle=-0.35, friction=grip)
        label(world, middle + Vec2(-5.6, 1.8), f"{grip:g}")


def platforms(scene: Scene) -> None:
    """A conveyor belt, a platform on a path, and one that is solid only from above."""
    world = room(scene)
    fixed(world, (-6, 8), Capsule((-4, 0), (4, 0), 0.3), tangent_speed=2, friction=1)
    for x in range(-9, -3, 2):
        loose(world, (x, 9), Box(1, 1))
    ferry = loose(world, (-9, 2), Box(3, 0.3), body=RigidBody("kinematic"), friction=1)
    ferry.add(Path([(-9, 2), (-5, 2), (-5, 5)], 1.5, "ping-pong"))
    loose(world, (-9, 2.7), Box(1, 1), friction=1)
    fixed(world, (7, 5), Box(7, 0.3)).add(OneWay())
    for index in range(3):
        loose(world, (5 + 2 * index, 1), Circle(0.5), body=RigidBody(velocity=(0, 8 + 2.5 * index)))


def filters(scene: Scene) -> None:
    """Each colour collides only with its own shelf, and the sensor lights up while crossed."""
    world = room(scene)
    for index, color in enumerate((RED, GREEN, BLUE)):
        rule = Filter(2 << index, mask=1 | 2 << index)
        fixed(world, (-5, 7 - 2.5 * index), Box(12, 0.3), filter=rule).add(Style(color))
        for column in range(6):
            place = 1.8 * column - 10 + 0.3 * index, 11
            loose(world, place, Box(0.9, 0.9), filter=rule).add(Style(color))
    look = Style(GOLD)
    sensor = fixed(world, (7, 4), Box(5, 3), sensor=True)
    sensor.add(look)
    loose(world, (7, 10), Circle(0.6), restitution=1)

    @scene.system
    def light(scene: Scene, dt: float) -> None:
        look.opacity = 0.7 if world.contacts(sensor) else 0.15


def sleep(scene: Scene) -> None:
    """Stacks fall asleep, and a ball wakes only the one that it lands on."""
    world = room(scene)
    scene.game.debug |= {"sleep", "islands"}
    for index in range(30):
        loose(world, (4 * (index % 6) - 10, 0.5 + index // 6), Box(1.6, 1))

    @scene.system
    def drop(scene: Scene, dt: float) -> None:
        if every(world, 150):
            for (ball,) in world.query("ball"):
                ball.despawn()
            loose(world, (4 * (world.step_count // 150 % 6) - 10, 12), Circle(0.4)).add("ball")


def queries(scene: Scene) -> None:
    """A batch of rays, a shape cast, a box overlap, and the nearest point to the mouse."""
    world = room(scene)
    world.gravity, dice = (0, 0), random.Random(4)
    for index, (_, make) in enumerate([*MAKERS.values()] * 2):
        place = 4.6 * (index % 5) - 9.4 + dice.uniform(-1, 1), 1.6 + 3.3 * (index // 5)
        loose(world, place, make(0.75, dice), body=RigidBody(angular_velocity=dice.uniform(-1, 1)))
    turns = np.linspace(0, math.tau, 180, endpoint=False)
    fan, probe = 9 * np.column_stack([np.cos(turns), np.sin(turns)]), Box(0.9, 0.5, radius=0.1)

    @scene.draw(layer=1)
    def ask(canvas: Canvas) -> None:
        lamp = Vec2(-5 + 3 * math.sin(0.5 * world.time), 6.5)
        rays = world.raycast_batch(lamp, fan + lamp)
        canvas.segments(np.broadcast_to(lamp, fan.shape), rays.points, f"{GOLD}50")
        start = Vec2(7, 6.5)
        end = start + Vec2(7, 0).rotated(0.4 * world.time)
        hit = world.shape_cast(probe, start, end)
        stop = start.lerp(end, hit.fraction if hit else 1)
        canvas.line(start, stop, GREEN)
        canvas.shape(probe, (*stop, 0), None, outline=GREEN)
        if hit:
            canvas.line(hit.point, hit.point + hit.normal * 0.7, RED)
        low, high = Vec2(1, 8.5 + math.sin(world.time)), Vec2(8, 11 + math.sin(world.time))
        canvas.rect(low, high, None, outline=BLUE)
        for entity, fixture in world.overlap_box(low, high):
            canvas.shape(fixture.shape, entity[Transform].interpolated, BLUE)
        if near := world.nearest(scene.mouse, within=4):
            canvas.line(scene.mouse, near.point, "white")


_CCD_CAPTIONS = {
    "off": "With no CCD, everything fast goes through.",
    "speculative": "A margin that grows with speed stops everything, with no sweeps.",
    "bullets": "Only flagged bodies are swept, so the plain balls go through.",
    "static": "The default: only the plain ball at the loose plate goes through.",
    "all": "Every fast body is swept against everything.",
}


def _shooting_range(mode: CcdMode) -> Callable[[Scene], None]:
    def build(scene: Scene) -> None:
        world = scene.world
        world.gravity, world.settings.ccd = (0, 0), mode
        scene.camera.fit((-12.5, -1), (12.5, 13.5))
        scene.game.time_scale = 0.125
        lanes = {
            11.0: ("ball at a fixed wall", False, False),
            8.0: ("bullet at a fixed wall", True, False),
            5.0: ("ball at a loose plate", False, True),
            2.0: ("bullet at a loose plate", True, True),
        }
        for y, (title, _, _) in lanes.items():
            label(world, (-7, y + 0.9), title)

        @scene.system
        def fire(scene: Scene, dt: float) -> None:
            if every(world, 20):
                for (entity,) in world.query("volley"):
                    entity.despawn()
                for y, (_, bullet, free) in lanes.items():
                    plate = (loose if free else fixed)(world, (0, y), Box(0.1, 2.4), density=50)
                    plate.add("volley")
                    body = RigidBody(velocity=(75, 0), bullet=bullet)
                    ball = loose(world, (-10.6, y), Circle(0.15), body=body)
                    ball.add("volley", "shot", Style(RED if bullet else GOLD))

        @scene.draw(layer=-1)
        def trails(canvas: Canvas) -> None:
            for _, place in world.query(Transform, "shot"):
                x, y, _ = place.interpolated
                canvas.line((-10.6, y), (x, y), f"{CHALK}60")

    build.__doc__ = _CCD_CAPTIONS[mode]
    return build


SCENES = by_name(surfaces, platforms, filters, sleep, queries, character, planet, top_down)
CCD_SCENES = {f"ccd-{mode}": _shooting_range(mode) for mode in CCD_MODES}
