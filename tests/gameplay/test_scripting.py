import asyncio
from dataclasses import dataclass
from itertools import pairwise
from types import SimpleNamespace

import pytest

import ecsphys as ep
from ecsphys.gameplay.tweens import EASES


@dataclass
class Ring:
    name: str = ""


@dataclass
class LoudRing(Ring):
    pass


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        yield play


def heard(scene):
    """The (tick, name) of each Ring."""
    rings = []
    scene.on(Ring)(lambda ring: rings.append((round(scene.time * 60), ring.name)))
    return rings


def test_a_handler_hears_subclasses_until_it_is_cancelled(play):
    rings = []
    handler = play.scene.on(Ring)(rings.append)
    play.scene.emit(LoudRing("a"))
    play.scene.emit("unrelated")
    handler.cancel()
    play.scene.emit(Ring("b"))
    assert rings == [LoudRing("a")]


def test_timers_fire_on_their_exact_tick_and_repeat_without_drift(play):
    rings = heard(play.scene)
    play.scene.after(1, Ring("once"))
    play.scene.after(0.1, Ring("often"), repeat=True)
    play.scene.after(0.5, Ring("never")).cancel()
    play.run(10)
    assert [tick for tick, name in rings if name != "often"] == [60]
    assert [tick for tick, name in rings if name == "often"] == list(range(6, 601, 6))


@pytest.mark.parametrize("ease", EASES)
def test_every_ease_goes_from_0_to_1_without_a_jump(ease):
    values = [EASES[ease](step / 1000) for step in range(1001)]
    assert (values[0], values[-1]) == pytest.approx((0, 1), abs=1e-12)
    assert max(abs(b - a) for a, b in pairwise(values)) < 0.02


def test_a_tween_moves_numbers_vectors_and_colours(play):
    thing = SimpleNamespace(size=2, place=(0, 0), color="black")
    play.scene.tween(thing, 1, "linear", size=4, place=(10, -10), color="red")
    play.run(0.25)
    assert (thing.size, *thing.place, *thing.color) == pytest.approx(
        (2.5, 2.5, -2.5, 0.25, 0, 0, 1)
    )
    play.run(1)
    assert (thing.size, thing.place, thing.color) == (4, (10, -10), (1, 0, 0, 1))


def test_a_newer_tween_takes_over_only_its_own_attributes(play):
    thing = SimpleNamespace(x=0, y=0)
    play.scene.tween(thing, 2, x=100, y=100)
    play.scene.tween(thing, 1, x=-1)
    play.run(2)
    assert (thing.x, thing.y) == (-1, 100)


def test_a_script_waits_for_time_keys_events_and_other_scripts(play):
    scene, log = play.scene, []

    async def child():
        await ep.wait.seconds(0.5)
        return "result"

    async def story():
        log.append((await scene.start(child()), round(scene.time * 60)))
        await ep.wait.press("jump")
        log.append("jumped")
        log.append(await ep.wait.event(Ring))
        log.append(await ep.wait.until(lambda: len(log)))

    script = scene.start(story())
    play.tap("space")
    play.run(1)
    assert log[1:] == [] and log[0][0] == "result" and log[0][1] in (30, 31)
    play.tap("space")
    scene.emit(Ring("first"))
    scene.emit(Ring("second"))
    play.run(0.1)
    assert log[1:] == ["jumped", Ring("first"), 3]
    assert script.done


def test_the_press_that_starts_a_script_does_not_also_wake_it(play):
    async def second_press():
        await ep.wait.press("jump")

    scripts = []
    play.scene.on_press("jump")(lambda: scripts.append(play.scene.start(second_press())))
    play.tap("jump")
    assert not scripts[0].done
    play.tap("jump")
    assert scripts[0].done


def test_first_names_the_winner_and_cancels_the_rest(play):
    log = []

    async def slow():
        try:
            await ep.wait.seconds(5)
        finally:
            log.append("cancelled")

    async def race():
        log.append(await ep.wait.first(slow=slow(), ring=ep.wait.event(Ring)))

    play.scene.start(race())
    play.scene.after(1, Ring("bell"))
    play.run(2)
    assert log == ["cancelled", ("ring", Ring("bell"))]


def test_a_script_awaits_a_contact(play):
    world = play.world
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(10, 2)), "ground")
    ball = world.spawn(ep.Transform((0, 5.4)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)))

    async def landing():
        first, second, _ = await ep.wait.contact("ground", ball)
        return first, second, play.scene.time

    script = play.scene.start(landing())
    play.run(2)
    # A fall of 4.9 m takes a second.
    assert script.result == (ground, ball, pytest.approx(1, abs=0.04))


def test_scripts_timers_and_tweens_end_with_their_entity(play):
    scene, rings = play.scene, heard(play.scene)
    owner = play.world.spawn(ep.Transform((0, 0)))

    async def nag():
        while True:
            await ep.wait.seconds(1)
            scene.emit(Ring("script"))

    script = scene.start(nag(), owner=owner)
    scene.after(1, Ring("timer"), repeat=True, owner=owner)
    tween = scene.tween(owner[ep.Transform], 9, position=(5, 5), owner=owner)
    play.run(1.5)
    owner.despawn()
    play.run(3)
    assert rings == [(60, "timer"), (60, "script")]
    assert script.done and tween.done


def test_an_error_in_a_script_comes_out_and_the_others_go_on(play):
    rings = heard(play.scene)

    async def after_a_tick(action):
        await ep.wait.tick()
        action()

    play.scene.start(after_a_tick(lambda: 1 / 0))
    play.scene.start(after_a_tick(lambda: play.scene.emit(Ring("fine"))))
    with pytest.raises(ZeroDivisionError):
        play.run(1)
    play.run(1)
    assert [name for _, name in rings] == ["fine"]


async def uses_asyncio():
    await asyncio.sleep(0)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda scene: scene.start(uses_asyncio), r"uses_asyncio\(\)"),
        (lambda scene: scene.start(uses_asyncio()), "not on game time"),
        (lambda scene: scene.on(Ring)(uses_asyncio), "never awaited"),
        (lambda scene: scene.after(1, print), "data, not a function"),
        (lambda scene: scene.emit(Ring), r"write Ring\(...\)"),
        (lambda scene: scene.after(0, Ring(), repeat=True), "at least"),
        (lambda scene: scene.tween(scene.camera, 1, zom=2), "Did you mean 'zoom'"),
        (lambda scene: scene.on_press("jmup"), "Did you mean 'jump'"),
    ],
)
def test_mistakes_are_explained(play, mistake, words):
    with pytest.raises(ep.EcsphysError, match=words):
        mistake(play.scene)


def test_a_timer_is_done_once_its_owner_has_gone(play):
    owner = play.world.spawn("bomb")
    timer = play.scene.after(1, Ring(), owner=owner)
    assert not timer.done
    owner.despawn()
    assert timer.done


@pytest.mark.parametrize(
    ("decorator", "arguments"),
    [
        (lambda scene: scene.system, "scene, dt"),
        (lambda scene: scene.hud, "canvas"),
        (lambda scene: scene.draw, "canvas"),
        (lambda scene: scene.draw(layer=1), "canvas"),
        (lambda scene: scene.on(Ring), "event"),
        (lambda scene: scene.on_press("jump"), ""),
    ],
)
def test_a_handler_with_the_wrong_arguments_is_refused_at_once(play, decorator, arguments):
    with pytest.raises(ep.EcsphysError, match=rf"must take \({arguments}\)"):
        decorator(play.scene)(lambda one, too, many: None)


def test_decorators_stack_and_give_subscriptions(play):
    presses = []

    @play.scene.on_press("x")
    @play.scene.on_press("y")
    def count():
        presses.append(play.game.input.tick)

    play.tap("x")
    play.tap("y")
    assert isinstance(count, ep.Subscription) and presses == [1, 3]


def test_common_slips_are_told_the_way_out(play):
    scene = play.scene
    with pytest.raises(ep.EcsphysError, match=r'on_press\("jump"\)'):
        scene.on_press(lambda: None)
    with pytest.raises(ep.EcsphysError, match=r"entity\[Transform\]"):
        scene.tween(scene.world.spawn(ep.Transform((0, 0))), 1, position=(1, 1))
    with pytest.raises(ep.EcsphysError, match=r"assets\.add"):
        scene.game.audio.play(ep.Sound.tone(440, 0.1))
