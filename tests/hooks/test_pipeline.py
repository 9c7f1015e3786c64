"""Every hook: its place in the step, its veto, and what a listener may do inside it."""

from collections import Counter
from itertools import groupby
from types import SimpleNamespace

import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.errors import StateError
from ecsphys.hooks.implementations import ARGUMENTS

DETECTION = ["filter_pair", "adjust_manifolds", "filter_penetration", "filter_manifold"]
EVENTS = [
    *("contact_begin", "contact_persist", "contact_end", "sensor_begin", "sensor_end"),
    *("body_sleep", "body_wake", "joint_broken", "joint_destroyed", "body_destroyed"),
]
SOLVING = ["pre_solve", "pre_solve_batch", "post_solve_batch", "post_solve", "step_solved"]
SWEEPING = ["filter_toi_pair", "time_of_impact"]
HOOKS = [
    *("step_begin", "collisions_updated", "body_outside", "step_end"),
    *(*DETECTION, *EVENTS, *SOLVING, *SWEEPING),
]
VETOES = ["filter_pair", "filter_penetration", "filter_manifold", "pre_solve"]


def plugin(**hooks):
    return SimpleNamespace(**{name: ep.hookimpl(function) for name, function in hooks.items()})


def spawn(world, shape, at, *more, **body):
    return world.spawn(ep.Transform(at), ep.RigidBody(**body), ep.Collider(shape), *more)


def resting(*plugins, sleep=False):
    world = ep.World((0, -10), plugins=plugins, settings=ep.Settings(sleep=sleep))
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(60, 2)), "ground")
    return world, ground, spawn(world, ep.Box(1, 1), (0, 0.5), "box")


def shot(*plugins):
    world = ep.World((0, 0), plugins=plugins)
    world.spawn(ep.Transform((5, 0)), ep.Collider(ep.Box(0.1, 4)), "wall")
    return world, spawn(world, ep.Circle(0.1), (0, 0), "ball", velocity=(200, 0))


def circus(*plugins):
    """A world in which every hook fires within 70 steps."""
    world, ground, _ = resting(*plugins, sleep=True)
    world.bounds = (-40, -10, 40, 30)
    world.spawn(ep.Transform((8, 3)), ep.Collider(ep.Box(2, 0.5), sensor=True))
    spawn(world, ep.Circle(0.1), (8, 9), velocity=(0, -120))[ep.Collider].restitution = 0.3
    spawn(world, ep.Circle(0.3), (0, 4.5))
    spawn(world, ep.Circle(0.3), (39, 9), velocity=(9, 0))
    heavy, doomed = spawn(world, ep.Box(1, 1), (-8, 3)), spawn(world, ep.Box(1, 1), (-12, 3))
    world.spawn(ep.RevoluteJoint(ground, heavy, (-8, 4), break_force=1))
    world.spawn(ep.RevoluteJoint(ground, doomed, (-12, 4)))
    world.add_system(lambda world, dt: world.step_count == 9 and doomed.despawn())
    return world


def recorder(log, hooks=HOOKS):
    return plugin(**{hook: lambda hook=hook: log.append(hook) for hook in hooks})


def test_these_tests_cover_every_hook_of_a_step():
    others = {"register_algorithms", "plugin_added", "plugin_removed", "world_shifted"}
    others |= {"scene_start", "scene_tick", "scene_draw", "scene_close"}
    assert set(HOOKS) == set(ARGUMENTS) - others - {"save_state", "load_state"}


def test_hooks_run_in_the_documented_order():
    log, heard = [], set()
    world = circus(recorder(log))
    stages = [
        ["step_begin"],
        ["body_outside", *DETECTION],
        ["collisions_updated"],
        *([hook] for hook in SOLVING),
        [*SWEEPING, *VETOES, "pre_solve_batch"],
        ["body_outside"],
        ["filter_pair"],
        ["adjust_manifolds"],
        ["filter_penetration", "filter_manifold"],
        EVENTS[:5],
        EVENTS[5:7],
        EVENTS[7:9],
        ["body_destroyed"],
        ["step_end"],
    ]
    for _ in range(70):
        log.clear()
        world.step()
        heard.update(log)
        place = 0
        for hook in log:
            later = [index for index in range(place, len(stages)) if hook in stages[index]]
            assert later, f"{hook} is out of order in {[key for key, _ in groupby(log)]}"
            place = later[0]
        assert (log[0], log.count("step_solved"), log[-1]) == ("step_begin", 1, "step_end")
    assert heard == set(HOOKS)


def test_collisions_updated_fires_only_after_an_edit():
    steps = []
    world, _, box = resting(plugin(collisions_updated=lambda world: steps.append(world.step_count)))
    world.step(3)
    box[ep.Transform].position = (3, 0.5)
    world.step(3)
    assert steps == [1, 4]


def test_listening_to_everything_does_not_change_the_simulation():
    worlds = circus(), circus(recorder([]))
    for world in worlds:
        world.step(70)
    assert worlds[0].state_hash() == worlds[1].state_hash()


@pytest.mark.parametrize("hook", HOOKS)
def test_listener_that_raises_spoils_neither_the_step_nor_the_other_listeners(hook):
    log, expected, raised = [], [], 0
    world = circus(recorder(log), plugin(**{hook: lambda: 1 / 0}), recorder(log, [hook]))
    plain = circus(recorder(expected), recorder(expected, [hook]))
    for _ in range(70):
        try:
            world.step()
        except ZeroDivisionError:
            raised += 1
    plain.step(70)
    assert raised
    assert log == expected
    assert world.state_hash() == plain.state_hash()


def bodies(world):
    return [entity for entity, _ in world.query(ep.RigidBody)]


def respawn(world):
    for entity in bodies(world):
        entity.despawn()
    for x in range(40):
        spawn(world, ep.Circle(0.2), (x / 2 - 10, 0.19))


def rework(world):
    for index, entity in enumerate(bodies(world)):
        if not world.joints(entity):
            entity[ep.Transform].position = (3 * index, 0.45)
        entity[ep.Collider].fixtures[0].shape = ep.Box(1, 1)
        entity[ep.RigidBody].velocity = (0, 0)


def toggle(world):
    for entity in bodies(world):
        body, collider = entity[ep.RigidBody], entity[ep.Collider]
        body.kind, collider.sensor, body.enabled = "static", True, False
        body.kind, collider.sensor, body.enabled = "dynamic", False, True
        entity.add(entity.remove(ep.Collider))
    world.refilter()
    world.shift((1, 0))
    world.shift((-1, 0))


@pytest.mark.parametrize("edit", [respawn, rework, toggle, ep.World.clear])
@pytest.mark.parametrize("hook", HOOKS)
def test_any_edit_is_legal_in_any_hook_and_each_begin_still_gets_one_end(hook, edit):
    done, open_pairs = [], Counter()

    def meddle(world):
        if not done and (world.step_count > 1 or hook == "joint_broken"):
            done.append(True)
            edit(world)

    def count(change):
        def listener(a, b, contact):
            pair = frozenset((contact.fixture_a, contact.fixture_b))
            open_pairs[pair] += change
            assert open_pairs[pair] in (0, 1)

        return listener

    world = circus(plugin(**{hook: meddle}), recorder([]))
    world.on_begin()(count(1))
    world.on_end()(count(-1))
    while not done and world.step_count < 70:
        world.step()
    assert done
    check_tables(world._engine.binding)
    world.step(40)
    assert open_pairs.total() == world.stats.contacts
    # A fixture that is replaced in the middle of its own impact was never swept.
    for entity in bodies(world) if (hook, edit) != ("time_of_impact", toggle) else ():
        x, y = entity[ep.Transform].position
        assert y > 0 or abs(x) > 30
    world.clear()
    world.step()
    assert (open_pairs.total(), world.stats.pairs, world.stats.awake_bodies) == (0, 0, 0)


@pytest.mark.parametrize("hook", VETOES)
@pytest.mark.parametrize(
    ("answer", "holds"), [(None, True), (True, True), ("yes", True), (False, False), (0, False)]
)
def test_any_false_answer_but_none_vetoes_and_every_listener_is_told(hook, answer, holds):
    log = []
    agree = [plugin(**{hook: lambda name=name: log.append(name) or True}) for name in "ab"]
    world, _, box = resting(agree[0], plugin(**{hook: lambda: answer}), agree[1])
    world.step(30)
    assert (box[ep.Transform].position.y > 0.49) == holds
    assert log[:2] == ["b", "a"]


@pytest.mark.parametrize("hook", VETOES + SWEEPING)
@pytest.mark.parametrize("answer", [True, False])
def test_ccd_honours_every_veto(hook, answer):
    world, ball = shot(plugin(**{hook: lambda: answer}))
    world.step(2)
    assert ball[ep.Transform].position.x == pytest.approx(4.85 if answer else 400 / 60, abs=0.01)


def test_ccd_honours_a_filtered_veto_and_a_contact_made_a_sensor():
    for handler in (lambda a, b, c: False, lambda a, b, c: setattr(c, "sensor", True)):
        world, ball = shot()
        world.on_pre_solve("ball", "wall")(handler)
        world.step(3)
        assert ball[ep.Transform].position.x == pytest.approx(10)


def test_vetoed_impact_leaves_the_next_one_to_stop_the_body():
    impacts = []
    world, ball = shot(
        plugin(time_of_impact=lambda impact: impacts.append(impact) or "far" in impact.b)
    )
    far = world.spawn(ep.Transform((6, 0)), ep.Collider(ep.Box(0.1, 4)), "far")
    world.step(2)
    assert ball[ep.Transform].position.x == pytest.approx(5.85, abs=0.01)
    assert (impacts[-1].a, impacts[-1].b, impacts[-1].fixture_b.entity) == (ball, far, far)
    assert impacts[-1].normal == pytest.approx((1, 0))
    assert impacts[-1].fraction == pytest.approx((5.85 - 200 / 60) / (200 / 60), abs=0.002)


def test_filter_pair_is_asked_once_until_refilter():
    asked = []
    world, ground, box = resting(
        plugin(filter_pair=lambda a, b: asked.append((a.entity, b.entity)) or len(asked) == 1)
    )
    world.step(20)
    world.plugins.add("buoyancy")
    world.step()
    assert asked == [(ground, box)]
    world.refilter(box)
    world.step(20)
    assert len(asked) == 2
    assert box[ep.Transform].position.y < 0


def test_filter_pair_added_and_removed_in_mid_run_reaches_the_pairs_that_exist():
    world, _, box = resting(sleep=True)
    world.step(60)
    veto = world.plugins.add(plugin(filter_pair=lambda: False))
    world.step(12)
    assert box[ep.Transform].position.y < 0.4
    world.plugins.remove(veto)
    world.step(60)
    assert box[ep.Transform].position.y == pytest.approx(0.5, abs=0.01)


def test_manifold_filters_and_pre_solve_run_in_every_step_of_a_recycled_contact():
    depths, points, recycled = [], [], []
    world, _, box = resting(
        plugin(
            filter_penetration=lambda penetration: depths.append(penetration.depth),
            filter_manifold=lambda manifold: points.append(manifold.points),
            pre_solve=lambda contact: recycled.append(contact.recycled),
        )
    )
    box[ep.Transform].position = (0, 0.48)
    world.step(10)
    assert recycled == [False] + [True] * 9
    assert len(depths) == len(points) == 11
    assert depths[0] == pytest.approx(0.02)
    assert depths[-1] == pytest.approx(0.5 - box[ep.Transform].position.y, abs=1e-5)
    assert sorted(each.point.x for each in points[-1]) == pytest.approx([-0.5, 0.5], abs=1e-3)


@pytest.mark.parametrize("hook", ["filter_penetration", "filter_manifold"])
def test_manifold_veto_lasts_one_step_and_ends_the_contact_meanwhile(hook):
    log = []
    world, _, box = resting(plugin(**{hook: lambda world: world.step_count != 5}))
    world.on_begin()(lambda a, b, contact: log.append(world.step_count))
    world.on_end()(lambda a, b, contact: log.append(contact.reason))
    world.step(40)
    assert log == [1, "filtered", 6]
    assert box[ep.Transform].position.y == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize(
    ("name", "value", "speed"), [("friction", 0.1, 4 - 1 / 60), ("tangent_speed", 9, 4.1)]
)
def test_pre_solve_override_lasts_one_step(name, value, speed):
    world, _, box = resting()
    world.step(30)
    body = box[ep.RigidBody]
    body.velocity = (4, 0)
    world.on_pre_solve(box, once=True)(lambda box, other, contact: setattr(contact, name, value))
    world.step()
    assert body.velocity.x == pytest.approx(speed, abs=0.01)
    world.step(10)
    assert body.velocity.x == pytest.approx(speed - 1, abs=0.02)


def test_pre_solve_restitution_bounces_and_cannot_be_set_afterwards():
    kept = []
    world, _, box = resting(
        plugin(pre_solve=lambda contact: kept.append(contact) or setattr(contact, "restitution", 1))
    )
    box[ep.RigidBody].velocity = (0, -5)
    world.step()
    assert box[ep.RigidBody].velocity.y == pytest.approx(5, abs=0.3)
    with pytest.raises(StateError, match="only during pre_solve"):
        kept[0].friction = 0


def test_pre_solve_sees_speculative_contacts_as_not_touching():
    seen = []
    world, _, box = resting(plugin(pre_solve=lambda contact: seen.append(contact.touching)))
    box[ep.Transform].position = (0, 0.515)
    world.step(10)
    assert (seen[0], seen[-1]) == (False, True)


@pytest.mark.parametrize("hook", ["pre_solve", "pre_solve_batch"])
def test_pre_solve_hears_of_the_contacts_that_a_listener_wakes(hook):
    told = []

    def wake(told_of):
        told.append(told_of)
        sleeper[ep.RigidBody].asleep = False

    world, _, sleeper = resting(sleep=True)
    spawn(world, ep.Box(1, 1), (5, 0.5), can_sleep=False)
    world.step(60)
    listeners = {
        "pre_solve": lambda contact: wake(int(contact.b)),
        "pre_solve_batch": lambda contacts: wake(*contacts.b.tolist()),
    }
    world.plugins.add(plugin(**{hook: listeners[hook]}))
    world.step()
    assert told == [3, 2]


def test_begin_persist_and_end_tell_one_story_and_stay_valid():
    log = []
    hooks = {
        hook: lambda contact, hook=hook: log.append((hook, contact))
        for hook in ("contact_begin", "contact_persist", "contact_end", "post_solve")
    }
    world, ground, box = resting(plugin(**hooks))
    world.step(3)
    box.despawn()
    world.step()
    assert [hook for hook, _ in log if hook != "post_solve"] == [
        *("contact_begin", "contact_persist", "contact_persist", "contact_end")
    ]
    assert {(contact.a, contact.b, contact.normal) for _, contact in log} == {(ground, box, (0, 1))}
    assert log[-1][1].reason == "despawned"
    impulses = [contact.normal_impulse for hook, contact in log if hook == "post_solve"]
    assert sum(impulses) == pytest.approx(3 * 10 / 60, rel=0.05)


def test_body_hooks_name_their_entity_which_can_still_be_read():
    log = []
    hooks = {
        hook: lambda entity, hook=hook: log.append((hook, *entity.tags))
        for hook in ("body_sleep", "body_wake", "body_outside", "body_destroyed")
    }
    world, ground, _ = resting(plugin(**hooks), sleep=True)
    world.bounds = (-40, -3, 40, 40)
    world.step(60)
    ground.despawn()
    world.step(90)
    assert log == [
        *(("body_sleep", "box"), ("body_wake", "box")),
        *(("body_destroyed", "ground"), ("body_outside", "box")),
    ]


def test_step_inside_a_listener_is_refused_and_an_interrupt_wins_over_other_errors():
    def interrupt():
        raise KeyboardInterrupt

    world, *_ = resting(plugin(step_begin=lambda world: world.step()))
    with pytest.raises(StateError, match="inside a step"):
        world.step()
    world.plugins.add(plugin(step_end=interrupt))
    with pytest.raises(KeyboardInterrupt) as caught:
        world.step()
    assert "inside a step" in caught.value.__notes__[0]


def test_every_error_from_a_shift_comes_out_of_the_shift():
    world, *_ = resting(*(plugin(world_shifted=lambda offset: 1 / offset.y) for _ in "ab"))
    with pytest.raises(ZeroDivisionError):
        world.shift((5, 0))
    world.step()
