"""Plays with the keys, watching the balls as a person would."""

import math
from random import Random

import ecsphys as ep
from ecsphys_games.pinball import layout
from ecsphys_games.pinball.machine import GRAVITY, Ball
from ecsphys_games.pinball.rules import TILT_AT, Rules

ATTEMPTS = 5
ACTIONS = {-1: "left", 1: "right"}


async def autoplay(game: ep.Game) -> None:
    # Not `game.random`, which a replay of this input must find as the game alone leaves it.
    chance = Random(game.seed)
    losses = 0
    while not game.won and losses < ATTEMPTS:
        if game.scene.name == "table":
            await _play(game, game.scene.state, chance)
        else:
            losses += game.scene.name == "lose"
            await ep.wait.seconds(1.2)
            game.input.tap("enter")
            await ep.wait.seconds(0.1)
    await ep.wait.seconds(1.5)


async def _play(game: ep.Game, rules: Rules, chance: Random) -> None:
    keys = game.input
    flipped = dict.fromkeys(ACTIONS, -1.0)
    aim = dict.fromkeys(ACTIONS, 1.0)
    pull = chance.uniform(0.3, 0.9)
    while game.scene is rules.scene:
        balls = [
            (place.position, body.velocity)
            for _, _, place, body in rules.world.query(Ball, ep.Transform, ep.RigidBody)
        ]
        if rules.machine.waiting and rules.machine.plunger.translation > -pull:
            keys.press("plunge")
        elif keys.held("plunge"):
            keys.release("plunge")
            pull = chance.uniform(0.3, 0.9)
        for side, action in ACTIONS.items():
            since = game.time - flipped[side]
            if since > 0.24 and any(_in_reach(side, aim[side], *ball) for ball in balls):
                keys.press(action)
                # Flipping early or late sends the next shot somewhere else.
                flipped[side], aim[side] = game.time, chance.uniform(0.6, 1.3)
            elif since > 0.12:
                keys.release(action)
        calm = rules.shaken + 1 < TILT_AT and not keys.pressed("nudge")
        if calm and any(_doomed(*ball) for ball in balls):
            keys.tap("nudge")
        await ep.wait.tick()
    for action in (*ACTIONS.values(), "plunge"):
        keys.release(action)


def _in_reach(side: int, aim: float, position: ep.Vec2, velocity: ep.Vec2) -> bool:
    """Whether a ball is about to be on a flipper, at least `aim` from its pivot."""
    x, y = position + velocity * 0.04 - layout.PIVOTS[side]
    along, above = ep.Vec2(-side * x, y).rotated(layout.FLIPPER_DROOP)
    return aim < along < layout.FLIPPER_LENGTH + 0.35 and -0.3 < above < 0.7 and velocity.y < 1


def _doomed(position: ep.Vec2, velocity: ep.Vec2) -> bool:
    """Whether a ball is falling between the flippers."""
    drop = position.y - layout.PIVOTS[1].y + 0.3
    if not 0.6 < drop < 3.5 or velocity.y > -1:
        return False
    time = (velocity.y + math.sqrt(velocity.y * velocity.y + 2 * GRAVITY * drop)) / GRAVITY
    return bool(abs(position.x + velocity.x * time) < 0.35 and abs(velocity.x) < 4)
