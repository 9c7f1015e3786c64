from types import SimpleNamespace

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.errors import PluginError, StateError

BATCH_HOOKS = ["pre_solve_batch", "post_solve_batch", "adjust_manifolds"]


def plugin(**hooks):
    return SimpleNamespace(**{name: ep.hookimpl(function) for name, function in hooks.items()})


def row_of_boxes(*plugins, speed=0.0):
    world = ep.World((0, -10), plugins=plugins, settings=ep.Settings(sleep=False))
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)))
    boxes = [
        world.spawn(
            ep.Transform((20 * x, 0.5)),
            ep.RigidBody(velocity=(speed, 0)),
            ep.Collider(ep.Box(1, 1), density=x + 1),
        )
        for x in range(3)
    ]
    return world, boxes


@pytest.mark.parametrize("hook", ["pre_solve", "post_solve"])
def test_kept_batch_holds_what_each_contact_was_told(hook):
    batches, singles = [], []
    hooks = {
        f"{hook}_batch": lambda contacts: batches.append(contacts),
        hook: lambda contact: singles.append(contact),
    }
    world, _ = row_of_boxes(plugin(**hooks))
    world.spawn(
        ep.Transform((-9, 0.59)), ep.RigidBody(velocity=(0, -1)), ep.Collider(ep.Circle(0.5))
    )
    world.step(3)
    singles.clear()
    world.step(2)
    batch, singles = batches[-1], singles[-4:]
    world.clear()
    world.step()
    assert len(batch) == 4
    for contact in singles:
        row = batch.b.tolist().index(contact.b)
        count = len(contact.points)
        assert (batch.a[row], batch.touching[row]) == (contact.a, contact.touching)
        assert batch.normals[row] == pytest.approx(contact.normal)
        assert batch.points[row, :count] == pytest.approx(np.array(contact.points), abs=0.03)
        assert batch.separations[row] == pytest.approx((*contact.separations, np.inf)[:2])
        assert batch.normal_impulses[row] == contact.normal_impulse
        assert batch.approach_speeds[row] == pytest.approx(contact.approach_speed, abs=1e-3)
        assert batch.friction[row] == contact.friction
    with pytest.raises(ValueError, match="read-only"):
        batch.friction[0] = 0


def test_post_solve_impulses_carry_each_boxs_weight():
    loads = {}

    def weigh(contacts):
        loads.update(zip(contacts.b.tolist(), contacts.normal_impulses, strict=True))

    world, boxes = row_of_boxes(plugin(post_solve_batch=weigh))
    world.step(60)
    assert [loads[box] for box in boxes] == pytest.approx([10 / 60, 20 / 60, 30 / 60], rel=1e-3)


def test_overrides_reach_only_their_rows_and_last_one_step():
    def adjust(contacts):
        contacts.friction[contacts.involving("icy")] = 0
        contacts.tangent_speeds = np.where(contacts.involving(boxes[1]), 8, 0)

    adjuster = plugin(pre_solve_batch=adjust)
    world, boxes = row_of_boxes(adjuster, speed=4)
    boxes[0].add("icy")
    world.step(15)
    assert world.group(boxes).velocities[:, 0] == pytest.approx([4, 5.5, 2.5], abs=0.05)
    world.plugins.remove(adjuster)
    world.step(15)
    assert world.group(boxes).velocities[:, 0] == pytest.approx([2.5, 4, 1], abs=0.05)


def test_veto_is_told_to_every_listener_and_cannot_be_undone():
    sizes = []

    def veto(contacts):
        contacts.enabled &= ~contacts.involving(boxes[0])

    def lenient(contacts):
        sizes.append(len(contacts))
        contacts.enabled = True

    single = plugin(pre_solve=lambda contact: contact.b != boxes[1])
    world, boxes = row_of_boxes(
        plugin(pre_solve_batch=lenient), plugin(pre_solve_batch=veto), single
    )
    world.step(20)
    assert set(sizes) == {3}
    assert (world.group(boxes).positions[:, 1] < 0).tolist() == [True, True, False]


@pytest.mark.parametrize("allowed", [True, False])
def test_ccd_asks_the_batch_hook_before_it_stops_a_bullet(allowed):
    def decide(contacts):
        assert contacts.involving("wall").all()
        contacts.enabled = allowed

    world = ep.World((0, 0), plugins=[plugin(pre_solve_batch=decide)])
    world.spawn(ep.Transform((5, 0)), ep.Collider(ep.Box(0.1, 4)), "wall")
    ball = world.spawn(ep.RigidBody(velocity=(200, 0)), ep.Collider(ep.Circle(0.1)))
    world.step(5)
    assert (ball[ep.Transform].position.x < 5) == allowed


@pytest.mark.parametrize("recycle_distance", [0.0, 0.05])
def test_adjusted_separation_sinks_a_box_by_that_much_however_it_is_recycled(recycle_distance):
    def soften(contacts):
        contacts.separations[contacts.involving(boxes[1])] += 0.1

    world, boxes = row_of_boxes(plugin(adjust_manifolds=soften))
    world.settings.recycle_distance = recycle_distance
    world.step(90)
    assert world.group(boxes).positions[:, 1] == pytest.approx([0.5, 0.4, 0.5], abs=0.003)


def test_adjusted_normal_makes_a_flat_floor_a_slope_and_dropped_points_let_a_box_through():
    def tilt(contacts):
        contacts.normals[contacts.involving(boxes[0])] = (3, 4)
        contacts.separations[contacts.involving(boxes[2])] = np.inf

    world, boxes = row_of_boxes(plugin(adjust_manifolds=tilt))
    boxes[0][ep.Collider].friction = 0
    world.step(30)
    assert world.contacts(boxes[0])[0].normal == pytest.approx((-0.6, -0.8))
    assert boxes[0][ep.RigidBody].velocity.x > 1
    assert boxes[2][ep.RigidBody].velocity.y == pytest.approx(-5)
    assert world.contacts(boxes[2]) == []


@pytest.mark.parametrize(
    ("hook", "column", "value", "message"),
    [
        ("pre_solve_batch", "friction", np.nan, "friction must be finite"),
        ("pre_solve_batch", "restitution", -1, "restitution must not be negative"),
        ("adjust_manifolds", "normals", 0, "unit vectors"),
        ("adjust_manifolds", "points", np.inf, "points must be finite"),
        ("adjust_manifolds", "separations", -np.inf, "separations must be finite"),
    ],
)
def test_bad_edit_names_the_plugin_and_is_dropped(hook, column, value, message):
    class Vandal:
        @ep.hookimpl(specname=hook)
        def spoil(self, contacts):
            setattr(contacts, column, value)

    (world, _), (plain, _) = row_of_boxes(Vandal(), speed=1), row_of_boxes(speed=1)
    with pytest.raises(PluginError, match=rf"Vandal\.{hook}.*{message}"):
        world.step()
    plain.step()
    assert world.state_hash() == plain.state_hash()


def test_column_that_the_hook_cannot_change_says_so():
    world, _ = row_of_boxes(plugin(post_solve_batch=lambda contacts: setattr(contacts, "a", 0)))
    with pytest.raises(StateError, match="a cannot be changed here"):
        world.step()


@pytest.mark.parametrize("hook", BATCH_HOOKS)
def test_columns_still_name_an_entity_that_the_hook_has_despawned(hook):
    seen = []

    def meddle(contacts):
        if boxes[1].alive:
            boxes[1].despawn()
            for x in range(100):
                world.spawn(ep.Transform((x, 50)), ep.Collider(ep.Circle(0.1)))
            seen.extend(contacts.b.tolist())
            if hook == "pre_solve_batch":
                contacts.friction, contacts.enabled = 0.1, contacts.b != boxes[1]
            elif hook == "adjust_manifolds":
                contacts.separations += 0.001

    world, boxes = row_of_boxes(plugin(**{hook: meddle}))
    world.step(30)
    assert sorted(seen) == boxes
    assert world.stats.contacts == 2
