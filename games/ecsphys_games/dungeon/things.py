"""The game's components, and the small things that are spawned while it runs."""

from dataclasses import dataclass, field
from pathlib import Path

import ecsphys as ep
from ecsphys_games.dungeon import creatures
from ecsphys_games.dungeon.plan import Room

WALL, HERO, FOE, PROP, BOLT, ORB, ZONE = (1 << bit for bit in range(7))
SIGHT = ep.Filter(mask=WALL)

# Layers. What glows is not lit, and only the minimap's camera shows the chart.
FLOOR, WALLS, STAGE, GLOW, CHART = -2, -1, 0, 5, 50

GLOOM = "#4c4c80"
BOLT_SPEED = 15.0

_BOLT = ep.Circle(0.2), ep.Filter(category=BOLT, mask=WALL | FOE | PROP)
_ORB = ep.Circle(0.1), ep.Filter(category=ORB, mask=WALL | HERO)


@dataclass
class Hero:
    """Everything about the run so far. Times are the scene's."""

    staff: ep.Entity
    hearts: int = 5
    most_hearts: int = 5
    boons: list[str] = field(default_factory=list)
    aim: ep.Vec2 = ep.Vec2(1, 0)  # noqa: RUF009 (it cannot change)
    next_shot: float = 0.0
    dashed_at: float = -9.0
    safe_until: float = 0.0
    listening: bool = False
    arena: ep.Entity | None = None
    """The room whose doors are barred."""
    slain: int = 0
    news: str = ""
    news_at: float = -9.0


@dataclass
class Health:
    points: int
    most: int


@dataclass
class Foe:
    """Follows the flow field to the hero, weaving from side to side by `flutter`."""

    breed: str
    speed: float
    flutter: float
    phase: float


@dataclass
class Flame:
    """It burns cold and low until its room is won."""

    room: ep.Entity
    size: float


@dataclass
class Think:
    """An event: it is time for the foes to steer."""


@dataclass
class Won:
    """An event: the Queen is gone."""


@dataclass
class Lost:
    """An event: the hero has no hearts left."""


SAVED = (Hero, Health, Foe, Flame, Room, Think)


def save_file(game: ep.Game) -> Path:
    return game.save_folder / "lamplighter.save"


def place(entity: ep.Entity) -> ep.Vec2:
    return entity[ep.Transform].position


def announce(scene: ep.Scene, news: str) -> None:
    hero = scene.world.single("hero")[Hero]
    hero.news, hero.news_at = news, scene.time


def jolt(scene: ep.Scene, metres: float, seconds: float = 0.3) -> None:
    if scene.game.preferences["shake"]:
        scene.camera.shake(metres, seconds)


def spawn_hero(world: ep.World, position: ep.Vec2) -> ep.Entity:
    body = world.spawn(
        ep.Transform(position),
        ep.Collider(ep.Circle(0.3), filter=ep.Filter(category=HERO)),
        ep.Character(speed=6, acceleration=55, top_down=True),
        ep.Sprite("hero0", 1.6, offset=(0, 0.3), flash_color="#ff5d6c"),
        ep.Animation(creatures.STANDING, 3),
        ep.Light("#ffc880", 9, flicker=0.12, intensity=0.95, depth=1.7, softness=0.3),
        "hero",
    )
    staff = world.spawn(
        ep.Transform(),
        ep.Parent(body, (0, 0.02)),
        ep.Sprite("staff", (1.4, 0.6), offset=(0.42, 0)),
    )
    body.add(Hero(staff))
    world.spawn(ep.Transform(), ep.Parent(body), ep.Sprite("marker", 6, layer=CHART))
    return body


def spawn_bolt(world: ep.World, position: ep.Vec2, way: ep.Vec2) -> None:
    """One of the hero's shots."""
    world.spawn(
        ep.Transform(position, way.angle),
        ep.RigidBody("kinematic", velocity=way * BOLT_SPEED),
        ep.Collider(_BOLT[0], sensor=True, filter=_BOLT[1]),
        ep.Sprite("bolt", (1.3, 0.65), offset=(-0.2, 0), layer=GLOW),
        ep.Light("#ffb050", 2.2, intensity=0.6, shadows="none"),
        "bolt",
    )


def spawn_orbs(source: ep.Entity, velocity: ep.Vec2, count: int, apart: float, image: str) -> None:
    """A fan of an enemy's shots, `apart` radians from one to the next."""
    middle, rim = place(source), 0.9 if "queen" in source else 0.2
    for index in range(count):
        own = velocity.rotated((index - (count - 1) / 2) * apart)
        source.world.spawn(
            ep.Transform(middle + own.normalized() * rim),
            ep.RigidBody("kinematic", velocity=own),
            ep.Collider(_ORB[0], sensor=True, filter=_ORB[1]),
            ep.Sprite(image, 0.8, layer=GLOW),
            "orb",
        )


def spawn_heart(world: ep.World, position: ep.Vec2) -> None:
    world.spawn(
        ep.Transform(position),
        ep.Collider(ep.Circle(0.4), sensor=True, filter=ep.Filter(category=ZONE, mask=HERO)),
        ep.Sprite("heart", 0.65, layer=GLOW),
        ep.Light("#ff5d6c", 1.8, flicker=0.4, shadows="none"),
        "heart",
    )
