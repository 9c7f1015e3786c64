"""Plays with the mouse, aiming each shot at what is still standing."""

import math
from collections.abc import Iterator
from itertools import pairwise
from random import Random

import ecsphys as ep
from ecsphys_games.slingshot.siege import Siege
from ecsphys_games.slingshot.sling import LONGEST_PULL, REST, TOP_SPEED, flight
from ecsphys_games.slingshot.things import Health

ATTEMPTS = 5


async def autoplay(game: ep.Game) -> None:
    # Not `game.random`, which a replay of this input must find as the game alone leaves it.
    chance = Random(game.seed)
    losses = 0
    while not game.won and losses < ATTEMPTS:
        scene = game.scene
        if scene.name != "level":
            losses += scene.name == "lose"
            await ep.wait.seconds(1.2)
            game.input.tap("enter")
            await ep.wait.seconds(0.1)
        elif scene.state.ready:
            await _shoot(game, scene.state, chance)
        else:
            await ep.wait.tick()
    await ep.wait.seconds(1.5)


async def _shoot(game: ep.Game, siege: Siege, chance: Random) -> None:
    camera = siege.scene.camera
    await ep.wait.first(calm=ep.wait.until(siege.calm), late=ep.wait.seconds(2))
    if siege.cleared():
        return
    pull = _best_pull(siege.world, chance)
    game.input.move_mouse(camera.to_screen(REST))
    game.input.press("mouse_left")
    for step in range(1, 31):
        await ep.wait.tick()
        game.input.move_mouse(camera.to_screen(REST + pull * min(step / 20, 1)))
    await ep.wait.seconds(0.2)
    game.input.release("mouse_left")
    await ep.wait.seconds(0.1)


def _best_pull(world: ep.World, chance: Random) -> ep.Vec2:
    """The arc to a grump or a crate of TNT that has the least in its way."""
    grumps = [place.position for _, place in world.query(ep.Transform, "grump")]
    crates = [place.position for _, place in world.query(ep.Transform, "tnt")]
    options = []
    for target in grumps + crates:
        near = sum((grump - target).length < 4 for grump in grumps)
        for pull, time in _arcs(target, world.gravity):
            # A little chance keeps a second attempt from repeating the first.
            cost = _obstruction(world, pull, time) - 20 * near + chance.uniform(0, 10)
            options.append((cost + (0 if near else 500), pull))
    return min(options)[1] if options else ep.Vec2(-1.6, -1.5)


def _arcs(target: ep.Vec2, gravity: ep.Vec2) -> Iterator[tuple[ep.Vec2, float]]:
    """Pulls that pass through the target, with their times of flight."""
    for tenths in range(8, 38, 2):
        time = tenths / 10
        # `flight` is linear in the pull.
        pull = (target - REST - gravity * (time * time / 2)) / (1 - TOP_SPEED / LONGEST_PULL * time)
        if pull.length <= LONGEST_PULL:
            yield pull, time


def _obstruction(world: ep.World, pull: ep.Vec2, time: float) -> float:
    """The joules that it takes to break everything on an arc."""
    path = [flight(pull, world.gravity, time * step / 8) for step in range(9)]
    met = {
        hit.entity
        for start, end in pairwise(path)
        for hit in world.shape_cast_all(ep.Circle(0.4), start, end)
    }
    # What has no health is either rubble, which is about to vanish, or the ground.
    solid = sorted(thing for thing in met if "debris" not in thing)
    return math.fsum(thing[Health].left if Health in thing else 150 for thing in solid)
