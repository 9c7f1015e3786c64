"""Scenes for the character controller: from the side, round planets, and from above."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecsphys.components.appearance import Style
from ecsphys.components.character import Character
from ecsphys.components.one_way import OneWay
from ecsphys.components.path import Path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.base import Shape
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.testbed.scenes.kit import fixed, label, loose, room
from ecsphys.world.world import World

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

HERO, OTHER, CRUSHED = "#ffd93d", "#6bff95", "#ff6b6b"
FIGURE = Capsule((0, 0.35), (0, 1.1), 0.35)


def _walker(
    world: World, position: VecLike, shape: Shape, character: Character, colour: str = OTHER
) -> Entity:
    entity = fixed(world, position, shape)
    entity.add(character, Style(colour))
    return entity


def _shuttle(world: World, shape: Shape, start: VecLike, end: VecLike, speed: float) -> Entity:
    entity = loose(world, start, shape, body=RigidBody("kinematic"))
    entity.add(Path([start, end], speed, "ping-pong"))
    return entity


def _spinner(world: World, position: VecLike, length: float, spin: float) -> None:
    loose(world, position, Box(length, 0.25), body=RigidBody("kinematic", angular_velocity=spin))


def character(scene: Scene) -> None:
    """The character controller: arrows walk, Up jumps, Down drops through, G turns it over."""
    world = room(scene)
    fixed(world, (0, 13.25), Box(24, 0.5))
    fixed(world, (0, 0), Polygon([(-12, 0), (-7, 0), (-10, 2.5), (-12, 2.5)]))
    for step in range(1, 6):
        fixed(world, (6 + step, step / 8), Box(1, step / 4))
    for x, y in ((3, 2.2), (5, 4.4), (-9.5, 4.7)):
        fixed(world, (x, y), Box(3, 0.2)).add(OneWay())
    _spinner(world, (9.5, 6), 3.5, 0.5)
    loose(world, (-2, 0.5), Box(1, 1))

    _shuttle(world, Box(2, 0.2), (-5, -0.3), (-5, 6), 2).add(OneWay())
    _walker(world, (-5, 0.01), Box(0.7, 1.2, offset=(0, 0.6)), Character())
    loose(world, (-5, 1.5), Box(0.5, 0.5))
    label(world, (-9, 7), "one-way lift")
    _shuttle(world, Box(2.5, 0.3), (4, 7), (-2, 7), 10)
    _walker(world, (4, 7.16), FIGURE, Character())
    label(world, (1, 9.2), "10 m/s")
    _walker(world, (-8, 12.9), Capsule((0, -0.35), (0, -1.1), 0.35), Character(up=(0, -1)))
    hero = _walker(world, (0, 0.1), FIGURE, Character(), HERO)

    @scene.system
    def steer(scene: Scene, dt: float) -> None:
        keys, walker = scene.input, hero[Character]
        if keys.pressed("g"):
            walker.up = -walker.up
        walker.control((keys.axis("left", "right"), 0), keys.held("up"), keys.held("down"))


def planet(scene: Scene) -> None:
    """Characters whose up is away from the nearest planet: arrows walk, Up jumps."""
    world = scene.world
    scene.camera.fit((-12.5, -7), (12.5, 7))
    planets = {Vec2(-4, 0): 4.0, Vec2(6.5, 0): 2.5}
    for centre, radius in planets.items():
        fixed(world, centre, Circle(radius))
    for position in ((-4, -4.5), (6.5, 3), (6.5, -3)):
        _walker(world, position, FIGURE, Character(2))[Character].control(1)
    hero = _walker(world, (-4, 4.1), FIGURE, Character(), HERO)

    @scene.system
    def steer(scene: Scene, dt: float) -> None:
        for _, place, walker in world.query(Transform, Character):
            heights = {each: abs(place.position - each) - planets[each] for each in planets}
            walker.up = place.position - min(heights, key=heights.__getitem__)
            place.angle = (-walker.up.perpendicular()).angle
        hero[Character].control(scene.input.axis("left", "right"), scene.input.held("up"))


def top_down(scene: Scene) -> None:
    """Characters seen from above: arrows walk, a crowd follows, and the crushed turn red."""
    world = room(scene)
    world.gravity = (0, 0)
    fixed(world, (0, 13.25), Box(24, 0.5))
    fixed(world, (-3, 8), Box(0.5, 5))
    fixed(world, (1, 3), Circle(1))
    _spinner(world, (7, 9), 6, 1.5)
    _shuttle(world, Box(0.3, 2.5), (5, 1.5), (11.7, 1.5), 12)
    for y in (7, 9, 11):
        loose(world, (1, y), Box(1, 1), body=RigidBody(linear_damping=5, angular_damping=5))
    hero = _walker(world, (3, 5.5), Circle(0.4), Character(8, top_down=True), HERO)
    for index in range(120):
        position = -11.4 + 0.6 * (index % 6), 0.7 + 0.6 * (index // 6)
        _walker(world, position, Circle(0.25), Character(2 + index % 3, top_down=True))

    @scene.system
    def steer(scene: Scene, dt: float) -> None:
        keys, goal = scene.input, hero[Transform].position
        for entity, place, walker, style in world.query(Transform, Character, Style):
            walker.control(goal - place.position)
            style.fill = CRUSHED if walker.crushed else HERO if entity == hero else OTHER
        hero[Character].control((keys.axis("left", "right"), keys.axis("down", "up")))
