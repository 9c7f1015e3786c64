"""The game's components, and the prefab for each class of object in its maps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ecsphys as ep
from ecsphys.tiled import Map, MapObject
from ecsphys_plugins.buoyancy import Water

HEARTS = 3
WALKING = {"speed": 6.5, "gravity": 30.0, "max_fall_speed": 18.0}
SWIMMING = {"speed": 3.5, "gravity": 6.0, "max_fall_speed": 1.5}

# An enemy's body collides only with the land; its sensor finds the hero.
LAND, CRATE, HERO, ENEMY = 1, 2, 4, 8


@dataclass
class Hero:
    """Everything about the run so far. It is saved with the world."""

    level: int
    coins: int
    coins_at_start: int
    checkpoint: ep.Vec2
    hearts: int = HEARTS
    shielded: bool = False
    swimming: bool = False


@dataclass
class Patrol:
    """Goes to and fro between two points."""

    start: ep.Vec2
    end: ep.Vec2
    speed: float
    time: float = 0.0


@dataclass
class Lever:
    gate: int
    """The id of the gate's object in the map."""


@dataclass
class Sign:
    text: str


@dataclass
class Pool:
    low: ep.Vec2
    high: ep.Vec2


@dataclass
class ShieldEnds:
    """An event: the hero can be hurt again."""


SAVED = (Hero, Patrol, Lever, Sign, Pool, ShieldEnds, Water)


def cells(image: str, width: int, height: int, columns: int, rows: int = 1) -> list[str]:
    return [
        f"{image}#{x * width},{y * height},{width},{height}"
        for y in range(rows)
        for x in range(columns)
    ]


FOX = cells("hero", 144, 144, 7, 2)
STANDING, RUNNING, RISING, FALLING = (
    [*FOX[:3], FOX[1]] * 3 + FOX[:4],
    FOX[4:12],
    FOX[12:13],
    FOX[13:],
)
COIN, HEART = cells("coin", 72, 72, 6), cells("heart", 72, 72, 2)
LEVER, FLAG = cells("lever", 96, 96, 2), cells("flag", 192, 192, 4, 2)
SLIME, BEE = cells("slime", 120, 96, 4), cells("bee", 120, 96, 2)


def prefabs(level: Map, number: int, coins: int) -> dict[str, Callable[[MapObject], Any]]:
    def patrol(item: MapObject, speed: float) -> Patrol:
        start, end = level.object(item.properties["route"]).world_points
        # A route is drawn along the feet, and an entity's position is its middle.
        lift = (0, item.size.y / 2)
        return Patrol(start + lift, end + lift, speed)

    def hero(item: MapObject) -> list[Any]:
        shape = ep.Capsule((0, -0.42), (0, 0.1), 0.3)
        return [
            ep.Collider(shape, filter=ep.Filter(category=HERO)),
            ep.Character(WALKING["speed"], jump_height=2.45, mass=0.3),
            Hero(number, coins, coins, item.position),
            ep.Sprite(FOX[0], item.size, layer=1),
            ep.Animation(STANDING),
        ]

    def slime(item: MapObject) -> list[Any]:
        body = ep.Box(0.8, 0.5, 0.1, offset=(0, -0.22))
        return [
            ep.Collider(
                ep.Fixture(body, filter=ep.Filter(category=ENEMY, mask=LAND)),
                ep.Fixture(body, sensor=True),
            ),
            ep.Character(1.3),
            patrol(item, 1.3),
            ep.Animation(SLIME, 7),
            "enemy",
        ]

    def bee(item: MapObject) -> list[Any]:
        body = ep.Collider(ep.Circle(0.3, offset=(0, -0.08)), sensor=True)
        return [body, ep.RigidBody("kinematic"), patrol(item, 1.4), ep.Animation(BEE, 16), "enemy"]

    def sensor(width: float, height: float, rise: float = 0.0) -> ep.Collider:
        return ep.Collider(ep.Box(width, height, offset=(0, rise)), sensor=True)

    return {
        "hero": hero,
        "slime": slime,
        "bee": bee,
        "coin": lambda item: [sensor(0.55, 0.55), ep.Animation(COIN, time=item.position.x % 9 / 9)],
        "crate": lambda item: [
            item.collider(density=0.5, filter=ep.Filter(category=CRATE)),
            ep.RigidBody(angular_damping=2),
        ],
        "raft": lambda item: [
            ep.Collider(ep.Box(2.9, 0.3, offset=(0, 0.1))),
            ep.RigidBody("kinematic"),
            ep.OneWay(),
            patrol(item, 2.0),
        ],
        "water": lambda item: [
            item.collider(sensor=True),
            ep.Style(visible=False),
            Water(density=1.4, drag=3),
            Pool(item.position - item.size / 2, item.position + item.size / 2),
        ],
        "gate": lambda item: [
            ep.Collider(ep.Box(0.7, 3)),
            ep.Sprite("gate", item.size, layer=-1.5),
        ],
        "lever": lambda item: [sensor(0.8, 1), Lever(item.properties["opens"])],
        "flag": lambda item: [sensor(0.6, 5, 1.5), ep.Animation(FLAG[:4], 6)],
        "sign": lambda item: [Sign(item.properties["text"])],
        "den": lambda item: [sensor(0.4, 3)],
    }
