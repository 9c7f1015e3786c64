"""The Queen's creatures: what they are, how they find the hero, and the fight for a room."""

import math
from typing import NamedTuple

import numpy as np

import ecsphys as ep
from ecsphys_games.dungeon import creatures, halls, plan, things
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.things import FOE, GLOW, Foe, Health, Hero, place, spawn_orbs


class Breed(NamedTuple):
    frames: list[str]
    height: float
    radius: float
    health: int
    speed: float
    color: str
    flutter: float = 0.0


BREEDS = {
    "moth": Breed(creatures.MOTH, 1.2, 0.3, 2, 3.3, "#d9c2ff", flutter=0.8),
    "blob": Breed(creatures.BLOB, 1.4, 0.45, 7, 2.0, "#7fe08a"),
    "drip": Breed(creatures.BLOB, 0.85, 0.28, 2, 3.2, "#7fe08a"),
    "skull": Breed(creatures.SKULL, 1.4, 0.38, 6, 2.4, "#ff7ac8"),
    "toadstool": Breed(creatures.TOADSTOOL, 1.6, 0.45, 12, 0.7, "#6be3ff"),
}

SMOKE = ep.Particles(
    color="#d9ccf5a0", size=0.4, end_size=0.7, speed=(1, 3), life=(0.2, 0.4), drag=5
)
THINKING = 1 / 15
"""Seconds from one change of course to the next."""

# The waves of each fight, in the order in which the rooms are entered.
WAVES = (
    ({"moth": 4}, {"moth": 4, "blob": 2}),
    ({"skull": 2, "blob": 1}, {"moth": 8, "skull": 1}),
    ({"toadstool": 1, "moth": 6}, {"skull": 3, "blob": 2}),
    ({"toadstool": 2, "blob": 3}, {"moth": 12, "skull": 2}),
    ({"toadstool": 2, "skull": 3}, {"moth": 12, "blob": 3, "toadstool": 2}),
)


def spawn(scene: ep.Scene, name: str, position: ep.Vec2) -> ep.Entity:
    breed, phase = BREEDS[name], scene.game.random.random()
    foe = scene.world.spawn(
        ep.Transform(position),
        ep.RigidBody(fixed_rotation=True),
        ep.Collider(ep.Circle(breed.radius), friction=0, filter=ep.Filter(category=FOE)),
        ep.Sprite(breed.frames[0], breed.height, offset=(0, 0.08 * breed.height)),
        ep.Animation(breed.frames, 14 if breed.flutter else 7, time=phase),
        ep.Light(breed.color, 1.9, intensity=0.55, shadows="none"),
        Foe(name, breed.speed, breed.flutter, phase),
        Health(breed.health, breed.health),
        "enemy",
    )
    if name in ("skull", "toadstool"):
        scene.start((_snipe if name == "skull" else _puff)(scene, foe), owner=foe)
    return foe


def chase(scene: ep.Scene) -> None:
    """One flow field steers them all."""
    if not (found := scene.world.query(Foe)):
        return
    crowd = scene.world.group([entity for entity, _ in found])
    speed, flutter, phase = np.array([(f.speed, f.flutter, f.phase) for _, f in found]).T
    field = halls.walls_of(scene).flow_field(place(scene.world.single("hero")), reach=45)
    ahead = field.directions(crowd.positions)
    weave = flutter * (4 * np.abs((scene.time + phase) % 1 - 0.5) - 1)
    wanted = (ahead + ahead[:, ::-1] * (-1, 1) * weave[:, None]) * speed[:, None]
    crowd.velocities += (wanted - crowd.velocities) * (5 * THINKING)


def to_hero(scene: ep.Scene, entity: ep.Entity) -> ep.Vec2:
    return (place(scene.world.single("hero")) - place(entity)).normalized()


def clear_orbs(scene: ep.Scene) -> None:
    for (orb,) in scene.world.query("orb"):
        orb.despawn()


def _sees_hero(scene: ep.Scene, foe: ep.Entity) -> bool:
    here, there = place(foe), place(scene.world.single("hero"))
    return (there - here).length < 7.5 and not scene.world.raycast(here, there, filter=things.SIGHT)


@ep.script
async def _wind_up(scene: ep.Scene, foe: ep.Entity) -> None:
    """It stops and swells, which is the player's warning."""
    foe[Foe].speed = 0
    await scene.tween(foe[ep.Sprite], 0.5, "in", owner=foe, scale=1.3)
    scene.tween(foe[ep.Sprite], 0.2, "out", owner=foe, scale=1)
    scene.game.audio.play("spit", at=place(foe))


@ep.script
async def _snipe(scene: ep.Scene, foe: ep.Entity) -> None:
    while True:
        foe[Foe].speed = BREEDS["skull"].speed
        await ep.wait.seconds(0.3 + foe[Foe].phase / 2)
        if _sees_hero(scene, foe):
            await _wind_up(scene, foe)
            spawn_orbs(foe, to_hero(scene, foe) * 5.5, 3, 0.24, "pink orb")
            await ep.wait.seconds(0.8)


@ep.script
async def _puff(scene: ep.Scene, foe: ep.Entity) -> None:
    while True:
        foe[Foe].speed = BREEDS["toadstool"].speed
        await ep.wait.seconds(1.2 + foe[Foe].phase)
        await _wind_up(scene, foe)
        way = to_hero(scene, foe)
        for speed, turn in ((3.6, 0), (2.7, 0.5)):
            velocity = way.rotated(turn * math.tau / 12) * speed
            spawn_orbs(foe, velocity, 12, math.tau / 12, "blue orb")


def _far_spots(scene: ep.Scene, room: Room) -> list[ep.Vec2]:
    walls, hero = halls.walls_of(scene), place(scene.world.single("hero"))
    columns, rows = (range(span.start + 1, span.stop - 1) for span in room.area)
    free = (walls.center((x, y)) for x in columns for y in rows if walls[x, y] == " ")
    return [spot for spot in free if (spot - hero).length > 4.5]


@ep.script
async def summon(scene: ep.Scene, room: Room, wave: dict[str, int]) -> None:
    """Runes mark where each will appear, away from the hero."""
    names = [name for name, count in wave.items() for _ in range(count)]
    spots = scene.game.random.sample(_far_spots(scene, room), len(names))
    runes = []
    for name, spot in zip(names, spots, strict=True):
        sprite = ep.Sprite("rune", 1.3, scale=0, tint=BREEDS[name].color, layer=GLOW)
        runes.append(scene.world.spawn(ep.Transform(spot), sprite))
        scene.tween(sprite, 0.9, "out", owner=runes[-1], scale=1, angle=3)
    scene.game.audio.play("summon")
    try:
        await ep.wait.seconds(1)
        for name, spot in zip(names, spots, strict=True):
            spawn(scene, name, spot)
            scene.burst(SMOKE, spot, 6)
    finally:
        for rune in runes:
            rune.despawn()


@ep.script
async def fight(scene: ep.Scene, entity: ep.Entity) -> None:
    """Webs close the doors until every wave is beaten, and then the brazier is lit."""
    room, audio, number = entity[Room], scene.game.audio, braziers(scene)
    hero = scene.world.single("hero")[Hero]
    hero.arena = entity
    halls.bar(scene, room, "w")
    audio.play("slam")
    things.jolt(scene, 0.12)
    for wave in WAVES[number]:
        await summon(scene, room, wave)
        await ep.wait.until(lambda: not scene.world.count(Foe))
    clear_orbs(scene)
    await ep.wait.seconds(0.4)
    room.state, hero.arena = "lit", None
    halls.bar(scene, room, None)
    halls.kindle(scene, entity)
    halls.chart(scene, room)
    audio.play("kindle")
    if hero.hearts < hero.most_hearts:
        things.spawn_heart(scene.world, place(entity) - (0, 1.3))
    if left := plan.FIGHTS - number - 1:
        things.announce(scene, f"A brazier burns again. {left} to go.")
    else:
        lair = next(each for _, each in scene.world.query(Room) if each.kind == "lair")
        halls.bar(scene, lair, None)
        things.announce(scene, "The Queen's seal is broken!")
        things.jolt(scene, 0.15, 1.2)
        audio.play("roar", 0.5)
    scene.save(things.save_file(scene.game))


def braziers(scene: ep.Scene) -> int:
    """How many are lit."""
    return sum(room.kind == "fight" and room.state == "lit" for _, room in scene.world.query(Room))
