"""Edits to a whole collider, against the same edits made to one fixture after another."""

import pytest

import ecsphys as ep
from ecsphys.components import binding, collider
from ecsphys.components.invariants import check_tables

EDITS = {
    "density": 3.0,
    "friction": 0.0,
    "restitution": 0.9,
    "tangent_speed": 2.0,
    "rolling_resistance": 0.5,
    "sensor": True,
    "filter": ep.Filter(mask=0),
}


def tray(make_lab, count):
    """A dynamic tray of unlike fixtures on the ground, with a ball sliding on each."""
    lab = make_lab()
    fixtures = [
        ep.Fixture(ep.Box(1, 0.5).moved((x, 0)), friction=x % 3 / 4, sensor=x % 4 == 3)
        for x in range(count)
    ]
    fixtures.append(ep.Fixture(ep.Chain([(-1, 0), (-2, 1), (-3, 0.5)])))
    entity = lab.world.spawn(ep.Transform((0, 0.25)), ep.RigidBody(), ep.Collider(*fixtures))
    for x in range(count):
        lab.ball((x, 0.65), (0.5, 0))
    lab.world.step(3)
    lab.log.clear()
    return lab, entity


def outcome(lab):
    check_tables(lab.world._engine.binding)
    lab.world.step()
    events = sorted((kind, sorted(map(int, pair)), each.sensor) for kind, pair, each in lab.log)
    lab.world.step(5)
    return events, lab.world.bodies.poses, lab.world.bodies.velocities


def assert_alike(one, other):
    (events, *motion), (expected, *expected_motion) = outcome(one), outcome(other)
    assert events == expected
    for values, wanted in zip(motion, expected_motion, strict=True):
        assert values == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize(("name", "value"), [*EDITS.items(), ("sensor", False)])
def test_setting_an_attribute_is_setting_it_on_each_fixture(make_lab, count, name, value):
    (whole, ours), (piecemeal, theirs) = tray(make_lab, count), tray(make_lab, count)
    setattr(ours[ep.Collider], name, value)
    for fixture in theirs[ep.Collider].fixtures:
        setattr(fixture, name, value)
    assert all(getattr(fixture, name) == value for fixture in ours[ep.Collider].fixtures)
    assert ours[ep.RigidBody].mass == pytest.approx(theirs[ep.RigidBody].mass)
    assert_alike(whole, piecemeal)


def test_removing_a_collider_ends_every_contact_of_every_fixture(make_lab):
    lab, entity = tray(make_lab, 9)
    touching = len(lab.world.contacts(entity))
    entity.remove(ep.Collider)
    check_tables(lab.world._engine.binding)
    lab.world.step()
    assert touching > 9 and lab.kinds() == ["end"] * touching
    assert {each.entity for each in lab.world.overlap_box((-9, 0.1), (20, 0.3))} == set()


@pytest.mark.parametrize("name", [*EDITS, "remove"])
def test_a_body_is_gone_over_once_however_many_fixtures_change(make_lab, monkeypatch, name):
    _, entity = tray(make_lab, 40)
    passes = []
    kernels = "set_material", "refilter_body", "remove_fixture", "remove_all_fixtures"
    for module, kernel in [*((binding, each) for each in kernels), (collider, "finish_materials")]:
        real = getattr(module, kernel)
        monkeypatch.setattr(module, kernel, lambda *all, real=real: passes.append(real(*all)))
    if name == "remove":
        entity.remove(ep.Collider)
    else:
        setattr(entity[ep.Collider], name, EDITS[name])
    assert 1 <= len(passes) <= 2


def test_a_bad_value_changes_no_fixture():
    solid = ep.Collider(ep.Circle(1), ep.Fixture(ep.Circle(2), friction=0.1))
    with pytest.raises(ValueError, match="friction"):
        solid.friction = -1
    assert [fixture.friction for fixture in solid.fixtures] == [0.6, 0.1]
