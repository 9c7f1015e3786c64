"""The waits that gather or listen. Each is also restored, and loaded, in its middle."""

from dataclasses import dataclass, field

import pytest

import ecsphys as ep
from ecsphys import wait


@dataclass
class Ping:
    number: int


@dataclass
class Log:
    lines: list = field(default_factory=list)


def lines(scene):
    return scene.world.query(Log)[0][1].lines


@pytest.fixture(params=["plainly", "restored", "loaded"])
def run(request, scene, tmp_path):
    """Runs some ticks, after a restore or a load that should change nothing."""
    scene.world.spawn(Log())

    def run(ticks):
        if request.param == "restored":
            snapshot = scene.snapshot()
            for _ in range(ticks + 5):
                scene.tick()
            scene.restore(snapshot)
        elif request.param == "loaded":
            scene.save(tmp_path / "slot")
            scene.load(tmp_path / "slot", [Log, Ping])
        for _ in range(ticks):
            scene.tick()

    return run


@ep.script
async def note(log, awaitable):
    log.append(await awaitable)


@ep.script
async def later(seconds, value):
    await wait.seconds(seconds)
    return value


@ep.script
async def listen(log, pause):
    async for ping in wait.events(Ping):
        log.append(ping.number)
        if pause:
            await wait.seconds(pause)


def test_all_ends_with_the_slowest_and_keeps_the_order(scene, run):
    scene.start(note(lines(scene), wait.all(later(0.5, "slow"), later(0.1, "quick"), wait.tick())))
    run(10)
    run(19)
    assert lines(scene) == []
    run(1)
    assert lines(scene) == [("slow", "quick", None)]


def test_all_cancels_the_others_when_one_raises(scene):
    ended = []

    async def patient():
        try:
            await wait.seconds(9)
        finally:
            ended.append(True)

    async def failing():
        await wait.tick()
        raise KeyError("lost")

    scene.start(note([], wait.all(patient(), failing())))
    with pytest.raises(KeyError, match="lost"):
        scene.tick()
    assert ended == [True] and not scene.scripts


def test_three_events_of_one_tick_are_all_heard_in_the_next(scene, run):
    scene.start(listen(lines(scene), 0))
    for number in range(3):
        scene.emit(Ping(number))
    run(1)
    assert lines(scene) == [0, 1, 2]


def test_events_that_come_while_the_loop_waits_are_kept(scene, run):
    scene.start(listen(lines(scene), 0.1))
    for number in range(4):
        scene.emit(Ping(number))
        run(2)
    assert lines(scene) == [0, 1]
    run(30)
    assert lines(scene) == [0, 1, 2, 3]


def test_a_hit_and_the_end_of_its_contact(scene, run):
    world = scene.world
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)), "ground")
    ball = ep.Collider(ep.Circle(0.5), restitution=0.8)
    world.spawn(ep.Transform((0, 5.5)), ep.RigidBody(), ball, "ball")
    scene.start(note(lines(scene), wait.hit("ball", "ground", min_speed=9)))
    scene.start(note(lines(scene), wait.hit("ball", "ground", min_speed=11)))
    run(55)
    scene.start(note(lines(scene), wait.contact_end("ground", "ball")))
    run(2)
    assert lines(scene) == []
    run(15)
    (ball, ground, hit), (*pair, end) = lines(scene)
    assert "ball" in ball and pair == [ground, ball] and end.reason == "parted"
    assert hit.approach_speed == pytest.approx(10, abs=0.2)  # after a fall of 5 m
    assert len(scene.scripts) == 1


def test_a_broken_joint(scene, run):
    weight = scene.world.spawn(ep.Transform((0, 0)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    hook = scene.world.spawn(ep.Transform((0, 2)))
    scene.world.spawn(ep.DistanceJoint(hook, weight, break_force=50), "rope")
    scene.start(note(lines(scene), wait.joint_broken("rope")))
    run(10)
    assert lines(scene) == []
    scene.world.entity(weight)[ep.RigidBody].apply_impulse((0, -20))
    run(2)
    assert len(lines(scene)) == 1 and not scene.world.joints()
