"""Drives with the keys: it picks a speed for the road ahead, and leans to land on its wheels."""

import math
from random import Random

import ecsphys as ep
from ecsphys_games.buggy import course
from ecsphys_games.buggy.race import Race

ATTEMPTS = 4
CRUISE, JUMP = 13.0, 16.5
KEYS = ("right", "left", "up", "down")


async def autoplay(game: ep.Game) -> None:
    # Not `game.random`, which a replay of this input must find as the game alone leaves it.
    chance = Random(game.seed)
    losses = 0
    while not game.won and losses < ATTEMPTS:
        scene = game.scene
        if scene.name == "drive":
            # A little chance keeps a second attempt from repeating the first.
            cruise = CRUISE + chance.uniform(-1, 1)
            while game.scene is scene:
                _hold(game, _choose(scene.state, cruise))
                await ep.wait.tick()
            _hold(game, set())
        else:
            losses += scene.name == "lose"
            await ep.wait.seconds(1.2)
            game.input.tap("enter")
            await ep.wait.seconds(0.1)
    await ep.wait.seconds(1.5)


def _hold(game: ep.Game, wanted: set[str]) -> None:
    for key in KEYS:
        if (key in wanted) != game.input.held(key):
            (game.input.press if key in wanted else game.input.release)(key)


def _choose(race: Race, cruise: float) -> set[str]:
    buggy, here = race.buggy, race.distance
    if not race.driving:
        return set()
    jumping = any(not bridged and start - 45 < here < end for start, end, bridged in course.GORGES)
    keys = set()
    if buggy.speed < (JUMP if jumping else cruise):
        keys.add("right")
    error = math.remainder(_slope_to_meet(race) - buggy.place.angle, math.tau)
    turn = error - 0.22 * buggy.body.angular_velocity
    if abs(turn) > (0.5 if buggy.grounded else 0.08):
        keys.add("up" if turn > 0 else "down")
    return keys


def _slope_to_meet(race: Race) -> float:
    """The slope of the ground where the buggy is, or where its flight will end."""
    buggy, world = race.buggy, race.world
    point, velocity = buggy.place.position, buggy.body.velocity
    for _ in range(20):
        ahead = point + velocity * 0.1
        hit = world.raycast(point, ahead - (0, 1.4), filter=buggy.chassis[ep.Collider].filter)
        if hit and hit.normal.y > 0.5:
            return hit.normal.angle - math.pi / 2
        point, velocity = ahead, velocity + world.gravity * 0.1
    return 0.0
