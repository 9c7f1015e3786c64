"""What wakes a sleeper, and that every edit reaches sleeping and recycled contacts."""

import math

import pytest

import ecsphys as ep


def asleep(entity):
    return entity[ep.RigidBody].asleep


def _reshape(lab, shelf, top):
    shelf[ep.Collider].fixtures[0].shape = ep.Box(4, 0.5)


DISTURBANCES = {
    "touched": lambda lab, shelf, top: lab.ball((0, 7.7), (0, -3), radius=0.5),
    "force": lambda lab, shelf, top: top[ep.RigidBody].apply_force((1, 0)),
    "impulse": lambda lab, shelf, top: top[ep.RigidBody].apply_impulse((0.1, 0)),
    "teleported": lambda lab, shelf, top: setattr(top[ep.Transform], "angle", 0.01),
    "support removed": lambda lab, shelf, top: shelf.despawn(),
    "support moved": lambda lab, shelf, top: setattr(shelf[ep.Transform], "position", (0, 4)),
    "support reshaped": _reshape,
    "support filtered": lambda _, shelf, __: setattr(shelf[ep.Collider], "filter", ep.Filter(0)),
    "static added": lambda lab, shelf, top: lab.fixed((0.9, 6.5), ep.Box(1, 0.5)),
    "fixture added": lambda _, shelf, __: shelf[ep.Collider].add(ep.Circle(0.5, offset=(0.9, 1))),
    "static moved in": lambda lab, *_: setattr(lab.spare[ep.Transform], "position", (0.9, 6.5)),
}


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_disturbed_island_wakes_and_others_sleep_on(lab, disturbance):
    shelf = lab.fixed((0, 4.5), ep.Box(4, 1))
    lab.spare = lab.fixed((50, 50), ep.Box(1, 0.5))
    bottom, top, far = lab.box(0, 5.5), lab.box(0, 6.5), lab.box(20, 0.5)
    lab.settle()
    DISTURBANCES[disturbance](lab, shelf, top)
    lab.world.step(6)
    assert (asleep(bottom), asleep(top), asleep(far)) == (False, False, True)


def test_stack_falls_when_its_base_is_despawned(lab):
    base, top = lab.box(0, 0.5), lab.box(0, 1.5)
    lab.settle()
    base.despawn()
    lab.world.step(60)
    assert top[ep.Transform].position.y == pytest.approx(0.5, abs=0.005)


def test_still_part_of_an_island_sleeps_once_the_lively_part_has_left(lab):
    still = lab.box(0, 0.5)
    lively = lab.box(1, 0.5, ep.RigidBody(velocity=(1, 0)), friction=0)
    lab.world.step()
    assert lab.world.stats.islands == 1
    lab.world.step(60)
    assert (asleep(still), asleep(lively), lab.world.stats.islands) == (True, False, 2)


def test_rider_of_a_very_slow_lift_stays_awake_and_rides(make_lab):
    lab = make_lab(ground=False)
    lift = lab.fixed((0, -0.5), ep.Box(4, 1), ep.RigidBody("kinematic"))
    rider = lab.box(0, 0.5)
    lab.settle()
    lift[ep.RigidBody].velocity = (0, -0.01)
    lab.world.step(600)
    assert rider[ep.Transform].position.y == pytest.approx(0.4, abs=0.002)
    lift[ep.RigidBody].velocity = (0, 0)
    lab.settle()


def test_turning_sleep_off_wakes_everything(lab):
    box = lab.box(0, 0.5)
    lab.settle()
    lab.world.settings.sleep = False
    lab.world.step(90)
    assert not asleep(box)


@pytest.fixture(params=[True, False], ids=["sleeping", "recycled"])
def resting(request, make_lab):
    lab = make_lab(sleep=request.param)
    lab.crate = lab.box(0, 0.5)
    lab.world.step(90)
    assert asleep(lab.crate) if request.param else lab.world.stats.recycled_contacts == 1
    return lab


def _after_one_step(lab):
    lab.world.step()
    return lab.crate[ep.RigidBody]


def test_friction_edit_applies_in_the_next_step(resting):
    resting.world.gravity = (3, -10)
    resting.world.step(90)
    resting.ground[ep.Collider].friction = 0
    assert _after_one_step(resting).velocity.x == pytest.approx(3 / 60, rel=0.01)


def test_belt_speed_edit_applies_in_the_next_step(resting):
    resting.ground[ep.Collider].tangent_speed = 5
    assert _after_one_step(resting).velocity.x == pytest.approx(0.6 * 10 / 60, rel=0.05)


@pytest.mark.parametrize(("name", "value"), [("filter", ep.Filter(mask=0)), ("sensor", True)])
def test_filter_edit_applies_in_the_next_step(resting, name, value):
    setattr(resting.ground[ep.Collider], name, value)
    assert _after_one_step(resting).velocity.y == pytest.approx(-10 / 60)


def test_filter_that_allows_again_finds_the_pair_without_any_motion(make_lab):
    lab = make_lab(gravity=(0, 0))
    box = lab.box(0, 0.5, filter=ep.Filter(mask=0))
    lab.settle()
    box[ep.Collider].filter = ep.Filter()
    lab.world.step()
    assert lab.kinds() == ["begin"]


def test_kind_edit_applies_in_the_next_step(resting):
    resting.ground.add(ep.RigidBody())
    assert _after_one_step(resting).velocity.y == pytest.approx(-10 / 60, rel=0.05)


def test_shape_edit_applies_in_the_next_step(resting):
    resting.crate[ep.Collider].fixtures[0].shape = ep.Circle(0.25)
    body = _after_one_step(resting)
    assert body.velocity.y == pytest.approx(-10 / 60)
    assert body.mass == pytest.approx(math.pi / 16)


def test_centre_of_mass_edit_applies_in_the_next_step(resting):
    resting.crate[ep.RigidBody].center_of_mass = (1.5, 0)
    # It tips about its corner, 1 m to the left of and 0.5 m below its centre of mass.
    expected = -10 * 1 / (1 / 6 + 1**2) / 60
    resting.crate[ep.Collider].friction = 0
    assert _after_one_step(resting).angular_velocity == pytest.approx(expected, rel=0.1)


def test_gravity_edit_applies_in_the_next_step(resting):
    resting.world.gravity = (0, 10)
    assert _after_one_step(resting).velocity.y == pytest.approx(10 / 60, rel=0.05)
