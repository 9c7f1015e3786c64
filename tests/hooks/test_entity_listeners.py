"""Listeners for sleep, waking, breakage and persisting contacts."""

import copy
import gc
import weakref

import pytest

import ecsphys as ep


class Fuse:
    pass


@pytest.fixture
def world():
    world = ep.World((0, -10))
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)), "ground")
    return world


def crate(world, x, *extras, y=0.5, **options):
    body = ep.RigidBody(**options)
    return world.spawn(ep.Transform((x, y)), body, ep.Collider(ep.Box(1, 1)), *extras)


def hung(world, x, *extras, break_force):
    """A joint that bears 10 N."""
    hook, weight = world.spawn(ep.Transform((x, 10))), crate(world, x, y=9)
    return world.spawn(ep.RevoluteJoint(hook, weight, (x, 10), break_force=break_force), *extras)


def test_each_kind_of_filter_hears_only_its_bodies_sleep_and_wake(world):
    plain, tagged, typed = crate(world, 0), crate(world, 3, "tnt"), crate(world, 6, Fuse())
    wanted = {None: [plain, tagged, typed], "tnt": [tagged], Fuse: [typed], plain: [plain]}
    slept, woke = ({pattern: [] for pattern in wanted} for _ in range(2))
    for pattern in wanted:
        world.on_sleep(pattern)(slept[pattern].append)
        world.on_wake(pattern)(woke[pattern].append)
    world.step(20)
    assert not any(slept.values())
    world.step(40)
    assert slept == wanted and not any(woke.values())
    world.gravity = (0, 10)
    world.step(5)
    assert slept == woke == wanted


def test_a_late_listener_hears_nothing_of_the_past(world):
    sleeper, heard = crate(world, 0), []
    world.step(60)
    world.on_sleep()(heard.append), world.on_wake()(heard.append)
    world.step(5)
    assert heard == []
    sleeper[ep.RigidBody].velocity = (0, 3)
    world.step()
    assert heard == [sleeper]


def test_listeners_run_after_plugins_and_oldest_first(world):
    class Plugin:
        @ep.hookimpl
        def body_sleep(self):
            order.append("plugin")

    order, body = [], crate(world, 0)
    for name, pattern in (("first", body), ("second", None), ("third", body)):
        world.on_sleep(pattern)(lambda entity, name=name: order.append(name))
    world.plugins.add(Plugin())
    world.step(60)
    assert order == ["plugin", "first", "second", "third"]


def test_once_and_cancel_end_a_listener(world):
    first, _, once, never = crate(world, 0), crate(world, 3), [], []
    world.on_sleep(once=True)(once.append)
    world.on_sleep()(never.append).cancel()
    world.on_sleep(first)(never.append).cancel()
    world.step(60)
    assert (once, never) == ([first], [])


def test_a_listener_that_raises_does_not_silence_the_next(world):
    body, heard = crate(world, 0), []
    world.on_sleep()(lambda entity: 1 / 0)
    world.on_sleep()(heard.append)
    with pytest.raises(ZeroDivisionError):
        world.step(60)
    assert heard == [body]


def test_a_plugins_listeners_leave_with_it(world):
    class Plugin:
        @ep.hookimpl
        def plugin_added(self, world):
            world.on_sleep()(heard.append)

    heard = []
    crate(world, 0)
    world.plugins.remove(world.plugins.add(Plugin()))
    world.step(60)
    assert heard == []


def test_a_listener_on_an_entity_goes_with_the_entity(world):
    def handler(entity):
        pass

    body, alive = crate(world, 0), weakref.ref(handler)
    world.on_sleep(body)(handler)
    body.despawn()
    del body, handler
    gc.collect()
    assert alive() is None


def test_sleep_is_heard_again_after_a_restore_and_not_in_a_copy(world):
    body, heard = crate(world, 0), []
    snapshot = world.snapshot()
    world.on_sleep()(heard.append)
    copy.deepcopy(world).step(60)
    for _ in range(2):
        world.step(60)
        world.restore(snapshot)
    assert heard == [body, body]


@pytest.mark.parametrize("pattern", [None, "rope", ep.Joint, ep.RevoluteJoint])
def test_only_an_overloaded_joint_is_reported_and_it_can_still_be_read(world, pattern):
    weak, forces = hung(world, 0, "rope", break_force=9), {}
    hung(world, 3, "rope", break_force=11)
    doomed = hung(world, 6, "rope", break_force=11)
    world.on_joint_broken(ep.WeldJoint)(lambda entity: pytest.fail("There is no weld."))
    world.on_joint_broken(pattern)(lambda e: forces.update({e: e[ep.Joint].reaction_force.y}))
    doomed[ep.Joint].b.despawn()
    world.step(30)
    assert forces == {weak: pytest.approx(10, rel=0.1)}


def test_persist_comes_in_each_later_step_until_sleep(world):
    body, steps = crate(world, 0, "tnt", y=1), {"begin": [], "persist": []}
    crate(world, 3, can_sleep=False)
    world.on_begin("tnt")(lambda *_: steps["begin"].append(world.step_count))

    @world.on_persist("tnt", "ground")
    def persist(first, second, contact):
        assert first is body and contact.normal == pytest.approx((0, -1), abs=1e-3)
        steps["persist"].append(world.step_count)

    while not body[ep.RigidBody].asleep:
        world.step()
    asleep = world.step_count
    world.step(10)
    (began,) = steps["begin"]
    assert steps["persist"] == list(range(began + 1, asleep))


@pytest.mark.parametrize("name", ["on_sleep", "on_wake", "on_joint_broken"])
def test_bad_listeners_are_refused(world, name):
    listen = getattr(world, name)
    with pytest.raises(TypeError, match=r"must take \(entity\)"):
        listen()(lambda first, second, contact: None)
    with pytest.raises(TypeError, match="brackets"):
        listen(lambda entity: None)
    with pytest.raises(ValueError, match="another world"):
        listen(ep.World().spawn())
