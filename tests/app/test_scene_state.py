"""Snapshots and saves of a whole scene, and rollback."""

from dataclasses import dataclass
from random import Random

import pytest

import ecsphys as ep


@dataclass
class Ring:
    pass


@dataclass
class Holder:
    handle: object


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        yield play


def test_a_restore_takes_back_time_chance_camera_and_held_keys(play):
    scene, game = play.scene, play.game
    ball = scene.world.spawn(ep.Transform((0, 0)), ep.RigidBody(), ep.Collider(ep.Circle(1)))
    scene.camera.follow(ball, lag=0.3)
    scene.camera.shake(0.5, 2)
    rings = []
    scene.on(Ring)(lambda event: rings.append((scene.time, game.random.random())))
    scene.after(0.03, Ring(), repeat=True)
    game.input.press("left")
    play.run(0.5)

    def future():
        rings.clear()
        held = scene.input.held("left")
        for _ in range(4):
            scene.tick([("left", 0, 0)] * scene.input.held("left"))
        return held, rings.copy(), scene.time, scene.camera.position, scene.world.state_hash()

    snapshot, first = scene.snapshot(), future()
    scene.camera.zoom = 3
    scene.restore(snapshot)
    assert (scene.time, scene.camera.zoom) == (0.5, 1)
    assert future() == first and first[0] and len(rings) == 2


@pytest.mark.parametrize("mark", [ep.script, lambda function: function])
@pytest.mark.parametrize("whole", [True, False])
def test_a_restore_cancels_a_script_that_began_later(play, mark, whole):
    @mark
    async def spawner(world):
        await ep.wait.tick()
        world.spawn("late")

    target = play.scene if whole else play.world
    snapshot = target.snapshot()
    script = play.scene.start(spawner(play.world))
    target.restore(snapshot)
    play.run(0.1)
    assert script.done and not play.world.count("late")


@pytest.mark.parametrize("whole", [True, False])
def test_a_tweens_handle_works_after_a_restore(play, whole):
    place = play.world.spawn(ep.Transform((0, 0)))[ep.Transform]
    tween = play.scene.tween(place, 1, "linear", position=(60, 0))
    target = play.scene if whole else play.world
    snapshot = target.snapshot()
    play.run(2)
    target.restore(snapshot)
    play.run(0.5)
    tween.cancel()
    play.run(0.5)
    assert place.position == pytest.approx((30, 0))


def test_a_timer_in_a_component_can_be_cancelled_after_a_load(play, tmp_path):
    play.world.spawn(Holder(play.scene.after(1, Ring())))
    play.world.save(tmp_path / "slot")
    rings = []
    play.scene.on(Ring)(rings.append)
    for cancel in (False, True):
        [(_, holder)] = play.scene.load_world(tmp_path / "slot", [Holder, Ring]).query(Holder)
        if cancel:
            holder.handle.cancel()
        play.run(2)
        assert len(rings) == 1


@pytest.mark.parametrize("whole", [True, False])
def test_a_tween_of_a_style_that_nothing_wears_runs_on_after_a_restore(play, whole):
    play.world.spawn(ep.Transform((0, 0)), ep.Style("red"))
    loose = ep.Style("blue")
    play.scene.tween(loose, 1, opacity=0)
    target = play.scene if whole else play.world
    target.restore(target.snapshot())
    play.run(1)
    assert loose.opacity == 0


def test_a_muted_tick_makes_no_sound_and_no_particles(play):
    scene = play.scene
    play.game.assets.add("beep", ep.Sound.tone(440, 0.1))

    @scene.system
    def noisy(scene, dt):
        scene.game.audio.play("beep")
        scene.burst(ep.Particles(), (0, 0), 5)

    for muted, sounds in ((True, 0), (False, 1), (True, 1)):
        scene.tick(muted=muted)
        assert (len(play.sounds), len(scene._animator.particles)) == (sounds, 5 * sounds)


def test_a_save_brings_back_the_tiles_camera_and_chance(play, platformer_map, tmp_path):
    scene = play.scene
    scene.load_map(platformer_map)
    scene.camera.position, scene.camera.zoom = (30, 8), 2
    play.run(0.5)
    play.game.random.random()
    scene.save(tmp_path / "slot")
    with ep.Playtest(ep.Game(lambda scene: scene.load(tmp_path / "slot"))) as later:
        assert later.game.random.random() == play.game.random.random()
        assert (later.scene.time, later.scene.camera.zoom) == (0.5, 2)
        assert later.scene.camera.position == scene.camera.position
        assert [each.source for each in later.scene._tiles] == [e.source for e in scene._tiles]


def test_mistakes_are_explained(play):
    with ep.Playtest(ep.Game(lambda scene: None)) as other:
        foreign = other.scene.snapshot()
    with pytest.raises(ep.EcsphysError, match="another scene"):
        play.scene.restore(foreign)
    with pytest.raises(ep.EcsphysError, match=r"what scene\.snapshot"):
        play.scene.restore(play.world.snapshot())
    with pytest.raises(ep.EcsphysError, match="nonesuch"):
        play.scene.tick([("nonesuch", 1, 0)])
    play.scene.system(lambda scene, dt: scene.tick())
    with pytest.raises(ep.EcsphysError, match="middle of a tick"):
        play.run(0)


KEYS = (("left", "right"), ("a", "d"))


@ep.script
async def rain(scene):
    while True:
        await ep.wait.first(late=ep.wait.seconds(0.4), hit=ep.wait.hit("player", "drop"))
        place = ep.Transform((scene.game.random.uniform(-3, 3), 2))
        drop = scene.world.spawn(place, ep.RigidBody(), ep.Collider(ep.Circle(0.3)), "drop")
        scene.after(1.0, Holder(drop))


def arena(scene):
    scene.input = ep.Input({"west": ["left"], "east": ["right"]})
    scene.world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    for x, keys in zip((-1, 1), (("west", "east"), ("a", "d")), strict=True):
        body = ep.RigidBody()
        scene.world.spawn(ep.Transform((x, 0.5)), body, ep.Collider(ep.Box(1, 1)), "player")
        scene.system(lambda s, dt, b=body, k=keys: b.apply_force((20 * s.input.axis(*k), 0)))
    scene.on(Holder)(lambda event: event.handle.despawn())
    scene.start(rain(scene))


def presses(dice, keys, ticks):
    return [[(dice.choice(keys), dice.randrange(2), 0)] * (dice.random() < 0.3) for _ in ticks]


@pytest.mark.parametrize("seed", range(3))
def test_two_peers_with_delayed_input_stay_in_step(seed):
    dice, ticks = Random(seed), range(120)
    inputs = [presses(dice, keys, ticks) for keys in KEYS]

    def outcome(me, most_delay):
        arrivals = [tick + dice.randint(0, most_delay) for tick in ticks]
        with ep.Playtest(ep.Game(arena, seed=seed)) as play:
            scene, before, rollbacks = play.scene, {}, 0
            for now in range(len(ticks) + most_delay):
                news = [t for t in ticks if arrivals[t] == now and t < now and inputs[1 - me][t]]
                if news:
                    scene.restore(before[news[0]])
                    rollbacks += 1
                for tick in range(min([now, *news]), min(now + 1, len(ticks))):
                    before[tick] = scene.snapshot()
                    known = [who for who in (0, 1) if who == me or arrivals[tick] <= now]
                    scene.tick([c for who in known for c in inputs[who][tick]], muted=tick < now)
            assert (rollbacks > 10) == (most_delay > 0)
            return scene.world.state_hash(), scene.time, play.game.random.random()

    assert outcome(0, 6) == outcome(1, 9) == outcome(0, 0)
