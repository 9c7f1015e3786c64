import math
import random

import pytest

import ecsphys as ep
from ecsphys_games.pinball import create, layout
from ecsphys_games.pinball.machine import TOP_SPEED, Ball
from ecsphys_games.pinball.rules import BALLS, GOAL


@pytest.fixture
def play():
    with ep.Playtest(create()) as play:
        play.tap("enter")
        play.run(0.3)
        yield play


def balls(world):
    return [place.position for _, _, place in world.query(Ball, ep.Transform)]


def on_table(point):
    """Whether a ball's centre is inside the cabinet's wall."""
    return -5 < point.x < 6 and (point.y < 12.5 or math.dist(point, (0.5, 12.5)) < 5.5)


def test_the_autoplay_wins_with_every_ball_on_the_table():
    with ep.Playtest(create()) as play:
        strays, most = [], [0]

        class Watch:
            @ep.hookimpl
            def step_end(self, world):
                strays.extend(point for point in balls(world) if not on_table(point))
                most[0] = max(most[0], world.count(Ball))

        play.game.world_options = {"plugins": [Watch()]}
        assert play.autoplay()
        assert "You win!" in play.texts
        assert not strays
        assert most[0] >= 3


def test_a_player_who_never_flips_loses(play):
    rules = play.scene.state
    while play.scene.name == "table":
        assert play.game.time < 300
        play.hold("space", seconds=1)
        play.run(0.5)
    assert "Game over" in play.texts
    assert rules.ball_number == BALLS
    assert rules.score < GOAL / 2
    assert not play.game.won
    play.tap("enter")
    assert (play.scene.name, play.scene.state.score) == ("table", 0)


def test_no_ball_escapes_at_ten_times_the_top_speed_among_flailing_flippers(play):
    chance, rules = random.Random(1), play.scene.state
    rules.score = -(10**9)

    @play.scene.system
    def fling(scene, dt):
        _, _, body = chance.choice(scene.world.query(Ball, ep.RigidBody))
        body.velocity = ep.Vec2(10 * TOP_SPEED, 0).rotated(chance.uniform(0, math.tau))

    for tick in range(900):
        if play.world.count(Ball) < 6:
            rules.machine.add_ball(layout.WORMHOLE)
        if tick % 5 == 0:
            chance.choice((play.game.input.press, play.game.input.release))(
                chance.choice(("left", "right"))
            )
        play.run(0)
        assert all(on_table(point) and point.y > -1.5 for point in balls(play.world))


def test_a_flipper_sends_a_ball_up_the_table(play):
    ball = play.scene.state.machine.add_ball(layout.PIVOTS[-1] + ep.Vec2(1.2, 0))
    play.run(0.05)
    play.hold("left", seconds=0.12)
    assert ball[ep.RigidBody].velocity.y > 12


def test_a_longer_pull_launches_faster(play):
    speeds = []
    for seconds in (0.25, 1):
        play.game.restart()
        play.run(0.4)
        play.hold("space", seconds=seconds)
        play.run(0.15)
        ((_, _, body),) = play.world.query(Ball, ep.RigidBody)
        speeds.append(body.velocity.y)
    assert 5 < speeds[0] < speeds[1] - 2


def test_the_wormhole_starts_multiball_only_once_the_targets_are_down(play):
    rules = play.scene.state
    add = rules.machine.add_ball
    passer = add(layout.WORMHOLE)
    play.run(0.05)
    assert passer.alive
    passer.despawn()
    for centre, angle in layout.TARGETS:
        outward = ep.Vec2(0, -1).rotated(angle)
        ball = add(centre + outward * 0.6, -outward * 8)
        play.run(0.1)
        ball.despawn()
    assert rules.wormhole_open
    add(layout.WORMHOLE)
    play.run(1.9)
    assert play.world.count(Ball) == 1 + 3
    assert rules.targets_down < len(layout.TARGETS)


def test_too_much_nudging_tilts_the_table_and_kills_the_flippers(play):
    for _ in range(4):
        play.tap("up")
        play.run(0.05)
    assert "TILT" in play.texts
    play.hold("left", seconds=0.3)
    assert play.scene.state.machine.flippers[-1].angle == pytest.approx(0, abs=0.02)


def test_pause_stops_the_ball(play):
    play.hold("space", seconds=1)
    play.run(0.2)
    world = play.world
    play.tap("escape")
    before = balls(world)
    play.run(1)
    assert "Paused" in play.texts
    assert balls(world) == before
    play.tap("escape")
    play.run(0.1)
    assert balls(world) != before
