"""A `Playtest` steps through a replay."""

import pytest

import ecsphys as ep


def level(scene):
    body = ep.RigidBody()
    scene.world.spawn(ep.Transform((0, 0)), body, ep.Collider(ep.Circle(1)))
    scene.on_press("jump")(lambda: body.apply_impulse((scene.game.random.random(), 20)))


def test_each_step_is_the_tick_that_was_recorded():
    hashes = []
    with ep.Playtest(ep.Game(level, seed=5)) as play:
        for tick in range(40):
            if tick % 9 == 0:
                play.game.input.tap("jump")
            play.step()
            hashes.append(play.world.state_hash())
        recording = play.recording
    for to, tick in ((0, 0), (0.25, 15), (99, 40)):
        with ep.Playtest(ep.Game(level), recording, to=to) as play:
            seen = []
            while play.replaying:
                play.step()
                seen.append(play.world.state_hash())
            assert seen == hashes[tick:] and play.world.state_hash() == hashes[-1]
    with ep.Playtest(ep.Game(level), recording, to=0.1) as play:
        play.until(lambda: play.game.input.pressed("jump"))
        assert play.game.input.tick == 10


def test_to_needs_a_replay():
    with pytest.raises(ep.EcsphysError, match="give `replay` too"):
        ep.Playtest(ep.Game(level), to=1)
