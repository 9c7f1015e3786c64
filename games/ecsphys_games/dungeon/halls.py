"""Builds a plan out of tiles, furnishes it, and changes it as rooms are won."""

import math
from random import Random

import numpy as np
from numpy.typing import NDArray

import ecsphys as ep
from ecsphys_games.dungeon import creatures, masonry, plan
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.things import (
    CHART,
    FLOOR,
    GLOOM,
    GLOW,
    HERO,
    PROP,
    STAGE,
    WALL,
    WALLS,
    ZONE,
    Flame,
    Health,
    place,
    spawn_hero,
)

WALL_TILES = {
    "#": ep.Tile("cap", solid=True),
    "=": ep.Tile("face", solid=True),
    "%": ep.Tile("mossy face", solid=True),
    "b": ep.Tile("banner", solid=True),
    "w": ep.Tile("web", solid=True),
    "s": ep.Tile(masonry.SEAL, fps=5, solid=True),
    "o": ep.Tile(cost=math.inf),  # under a brazier, for paths to go round
}
FLOOR_TILES = {str(index): ep.Tile(name) for index, name in enumerate(masonry.FLAGSTONES)}
FLOOR_ODDS = (40, 22, 10, 4, 3, 1, 0)  # The last lies in a wall's shade.
CHART_TILES = {
    key: ep.Tile(color=color)
    for key, color in {
        "corridor": "#7a7099",
        "glimpsed": "#463e63",
        "entered": "#8f86b5",
        "lit": "#e39a3b",
        "shrine": "#4fc9b8",
        "lair": "#c94fd1",
    }.items()
}
_PROP = ep.Filter(category=PROP)
EMBERS = ep.Particles(
    color="#ffc46b", size=0.09, speed=(2, 7), life=(0.5, 1.2), drag=2.5, additive=True, layer=GLOW
)


def build(scene: ep.Scene, chance: Random) -> None:
    """A new dungeon, with the hero in its first room."""
    world, rooms = scene.create_world(gravity=(0, 0)), plan.rooms(chance)
    floor, walls = _lay_tiles(plan.floor(rooms, chance), chance)
    for room in rooms:
        (x, y), (across, down) = room.cell, room.reach
        walls[x - across + 2, y - down - 1] = walls[x + across - 2, y - down - 1] = "b"
        walls[x, y] = "o" if room.kind != "lair" else " "
    walls[rooms[-1].doorway(rooms[-1].doors[0])] = "s"
    bedrock = ep.Sprite("bedrock", 6, repeat_x=True, repeat_y=True, layer=FLOOR - 1)
    world.spawn(ep.Transform(), bedrock)
    world.spawn(ep.Transform(), ep.TileMap(floor.T, FLOOR_TILES, layer=FLOOR))
    world.spawn(ep.Transform(), ep.TileMap(walls.T, WALL_TILES, layer=WALLS), "walls")
    blank = np.full(walls.T.shape, " ")
    world.spawn(ep.Transform(), ep.TileMap(blank, CHART_TILES, layer=CHART), "chart")
    entities = [_furnish(scene, room, chance) for room in rooms]
    for entity in entities:
        if entity[Room].kind in ("start", "shrine"):
            kindle(scene, entity, 0)
    spawn_hero(world, place(entities[0]) + ep.Vec2(-2, -0.6))
    scene.ambient = GLOOM


def set_stage(scene: ep.Scene) -> None:
    """What a save does not hold."""
    scene.background = "#07060d"
    scene.layer(STAGE).sort = "y"
    scene.layer(GLOW).lit = False
    scene.layer(CHART).visible = False


def walls_of(scene: ep.Scene) -> ep.TileMap:
    return scene.world.single("walls")[ep.TileMap]


def bar(scene: ep.Scene, room: Room, tile: str | None) -> None:
    """Fill a room's doorways with a tile, or clear them."""
    for way in room.doors:
        walls_of(scene)[room.doorway(way)] = tile


def chart(scene: ep.Scene, room: Room) -> None:
    """Draw a room on the minimap, with its corridors and the rooms at their ends."""
    sheet = scene.world.single("chart")[ep.TileMap]
    by_cell = {each.cell: each for _, each in scene.world.query(Room)}
    sheet[room.area] = room.kind if room.kind in CHART_TILES else room.state
    for x, y in room.doors:
        other = by_cell[room.beyond((x, y))]
        sheet[room.doorway((x, y), whole=True)] = "corridor"
        sheet[other.doorway((-x, -y), whole=True)] = "corridor"
        if other.state == "unknown":
            other.state = "glimpsed"
            sheet[other.area] = other.kind if other.kind in CHART_TILES else "glimpsed"


def kindle(scene: ep.Scene, room: ep.Entity, seconds: float = 0.8) -> None:
    """Turn a room's flames from cold to warm."""
    for entity, flame, sprite, light in scene.world.query(Flame, ep.Sprite, ep.Light):
        if flame.room == room:
            entity[ep.Animation].play(masonry.FIRE, 9)
            reach = 7 * flame.size
            scene.tween(sprite, seconds, "back", scale=1)
            scene.tween(light, seconds, "out", color="#ff9c4a", radius=reach, intensity=1.15)
            scene.burst(EMBERS, place(entity), round(30 * flame.size * seconds))


def _lay_tiles(open_: NDArray[np.bool_], chance: Random) -> tuple[NDArray[np.str_], ...]:
    """The floor and the walls. A wall with floor below it shows its face, and others their top."""
    stones = chance.choices(list(FLOOR_TILES), FLOOR_ODDS, k=open_.size)
    floor = np.where(open_, np.reshape(stones, open_.shape), " ")
    face = ~open_ & np.roll(open_, -1, axis=1)
    floor[np.roll(face, 1, axis=1)] = list(FLOOR_TILES)[-1]
    near = [np.roll(open_ | face, (x, y), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    walls = np.where(np.any(near, axis=0) & ~open_, "#", " ")
    walls[face] = chance.choices("=%", (4, 1), k=int(face.sum()))
    return floor, walls


def _furnish(scene: ep.Scene, room: Room, chance: Random) -> ep.Entity:
    world, (across, down) = scene.world, room.reach
    middle = walls_of(scene).center(room.cell)
    # It is entered only well inside, so that no door shuts on the hero.
    inside = ep.Box(2 * across - 1.5, 2 * down - 1.5)
    zone = ep.Collider(inside, sensor=True, filter=ep.Filter(category=ZONE, mask=HERO))
    entity = world.spawn(ep.Transform(middle), zone, ep.Style(visible=False), room)
    for side in (-1, 1):
        hook = middle + ep.Vec2(side * (3 if across < 8 else 4), down + 0.9)
        world.spawn(ep.Transform(hook), ep.Sprite("sconce", 0.8, layer=WALLS))
        _flame(world, entity, hook + ep.Vec2(0, 0.42), 0.8, (0, -1.6))
        for up in (-1, 1) if room.kind != "lair" else ():
            for x, y in chance.sample([(0, 1), (1, 0), (1, 1)], chance.randint(0, 2)):
                _pot(world, middle + ep.Vec2(side * (across - x), up * (down - y)))
    if room.kind == "lair":
        world.spawn(ep.Transform(middle), ep.Sprite("mosaic", 10, layer=FLOOR))
        sprite, wings = ep.Sprite("queen0", 4.2), ep.Animation(creatures.QUEEN, 4)
        aura = ep.Light("#e6b8ff", 8, intensity=0.9, shadows="none")
        world.spawn(ep.Transform(middle + ep.Vec2(0, 1)), sprite, wings, aura, "queen")
        return entity
    world.spawn(ep.Transform(middle), ep.Sprite("dais", 3.6, layer=FLOOR))
    stand = world.spawn(ep.Transform(middle), ep.Collider(ep.Circle(0.42), filter=_PROP))
    if room.kind == "fight":
        stand.add(ep.Sprite("brazier", 1.5, offset=(0, 0.15)))
        _flame(world, entity, middle + ep.Vec2(0, 0.95), 1.5, (0, -0.9))
    else:
        stand.add(ep.Sprite("wick0", 2.2, offset=(0, 0.55)), ep.Animation(creatures.WICK, 6))
        stand.add(ep.Light("#ffd27a", 5, intensity=0.7, flicker=0.3, shadows="none"), "wick")
        if room.kind == "shrine":
            stand.add("generous")
    return entity


def _flame(
    world: ep.World, room: ep.Entity, position: ep.Vec2, size: float, drop: tuple[float, float]
) -> None:
    """Its light is `drop` away, on the floor, so that its own wall does not hide it."""
    world.spawn(
        ep.Transform(position),
        ep.Sprite(masonry.COLD_FIRE[0], size, scale=0.7, layer=GLOW),
        ep.Animation(masonry.COLD_FIRE, 7, time=position.x % 1),
        ep.Light("#5f8dff", 6, offset=drop, intensity=0.8, flicker=0.3, mask=WALL, depth=1.7),
        Flame(room, size),
    )


def _pot(world: ep.World, position: ep.Vec2) -> None:
    world.spawn(
        ep.Transform(position),
        ep.RigidBody(fixed_rotation=True, linear_damping=8),
        ep.Collider(ep.Circle(0.3), filter=_PROP),
        ep.Sprite("pot", 1.1, offset=(0, 0.1)),
        Health(1, 1),
        "pot",
    )
