"""Plays the game to its end with the two sticks, by looking at the world."""

import math

import numpy as np

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.dungeon import halls, things
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.rules import Rules
from ecsphys_games.dungeon.things import place

STILL = ep.Vec2(0, 0)
COMPASS = [ep.Vec2(1, 0).rotated(step * math.tau / 12) for step in range(12)]
OBSTACLES = ep.Filter(mask=things.WALL | things.PROP)
# It decides this often, and looks this far ahead, in seconds.
PACE, FORESIGHT = 0.08, 0.55
LIVES = 6


def _errands(rules: Rules) -> list[ep.Vec2]:
    """Where there is something to do. The lair is sealed until nothing else is left."""
    world, hero = rules.world, rules.hero
    tags = ["generous", *["heart"] * (hero.hearts < hero.most_hearts)]
    found = [
        place(entity) - (0, tag == "generous") for tag in tags for (entity,) in world.query(tag)
    ]
    new = [(e, room) for e, room in world.query(Room) if room.state == "glimpsed"]
    found += [place(e) - (0, 1) for e, room in new if room.kind != "lair"]
    return found or [place(e) for e, _ in new]


def _towards(rules: Rules, goals: list[ep.Vec2]) -> ep.Vec2:
    if not goals:
        return STILL
    return halls.walls_of(rules.scene).flow_field(goals).direction(rules.position)


def _engage(rules: Rules, enemies: list[ep.Entity]) -> tuple[ep.Vec2, ep.Vec2]:
    """Where it would like to go, and to aim: it circles the nearest that it can see."""
    here = rules.position
    for enemy in sorted(enemies, key=lambda each: (place(each) - here).length):
        offset = place(enemy) - here
        hit = rules.world.raycast(here, here + offset, filter=OBSTACLES)
        if hit is None or "pot" in hit.entity:
            lead = enemy[ep.RigidBody].velocity * (0.7 * offset.length / things.BOLT_SPEED)
            closer = min(max((offset.length - 5) / 2, -1), 1)
            way = offset.normalized()
            return way * closer + way.perpendicular() * 0.5, (offset + lead).normalized()
    return _towards(rules, [place(enemy) for enemy in enemies]), STILL


def _dodge(rules: Rules, wanted: ep.Vec2, enemies: list[ep.Entity]) -> tuple[ep.Vec2, bool]:
    """The way that best mixes `wanted` with safety, and whether even that is about to be hit."""
    world, here = rules.world, np.array(rules.position)
    ways = np.array([STILL, *COMPASS])
    threats = world.group([*enemies, *(orb for (orb,) in world.query("orb"))])
    sizes = np.full(len(threats), 0.42)
    sizes[: len(enemies)] = [1.5 if "queen" in enemy else 0.9 for enemy in enemies]
    room = np.ones(len(ways))
    room[1:] = world.raycast_batch(here, here + 2 * ways[1:], filter=OBSTACLES).fractions
    # For each way and each threat, the closest that they come.
    offset = threats.positions - here
    closing = threats.velocities - (ways * room[:, None] * rules.character.speed)[:, None]
    when = (-(offset * closing).sum(2) / (np.square(closing).sum(2) + 1e-9)).clip(0.03, FORESIGHT)
    gap = np.sqrt(np.square(offset + closing * when[..., None]).sum(2)) - sizes
    danger = (np.square((0.35 - gap).clip(0)) / (when + 0.1)).sum(1)
    best = np.argmax((ways * wanted).sum(1) - 6 * danger - 2.5 * np.square(1 - room))
    return ep.Vec2(*ways[best].tolist()), bool(((gap[best] < 0) & (when[best] < 0.2)).any())


def _act(rules: Rules) -> None:
    keys, aim = rules.scene.input, STILL
    if enemies := [enemy for (enemy,) in rules.world.query("enemy")]:
        wanted, aim = _engage(rules, enemies)
        way, cornered = _dodge(rules, wanted, enemies)
        if cornered:
            keys.tap("dash")
    else:
        way = _towards(rules, _errands(rules))
        if (candle := rules.listener) is not None and "generous" in candle:
            keys.tap("talk")
    keys.move_stick(way)
    keys.move_stick(aim, "aim")


async def _explore(game: ep.Game) -> None:
    rules: Rules = game.scene.state
    while game.scene is rules.scene:
        if rules.hero.listening:
            game.input.move_stick(STILL)
            game.input.move_stick(STILL, "aim")
            await ep.wait.seconds(0.8)
            if rules.hero.listening and game.scene is rules.scene:
                game.input.tap("enter")
        else:
            _act(rules)
        await ep.wait.seconds(PACE)
    game.input.move_stick(STILL)
    game.input.move_stick(STILL, "aim")


async def play(game: ep.Game) -> None:
    for button in ("New game", *["Try again"] * (LIVES - 1)):
        await ep.wait.seconds(1)
        await ui.use(game, button)
        await ep.wait.until(lambda: isinstance(game.scene.state, Rules))
        await ep.wait.first(played=_explore(game), stuck=ep.wait.seconds(420))
        if game.scene.name != "lost":
            break
    await ep.wait.seconds(1.5)
