from dataclasses import dataclass

import pytest

import ecsphys as ep

FORMS = ["on_begin", "on_end", "on_hit", "on_pre_solve"]


@dataclass
class Health:
    points: int = 3


def bouncing():
    """Two balls, each of which lands once within 20 steps."""
    world = ep.World((0, -10))
    ground = world.spawn(
        ep.Transform((0, -1)), ep.Collider(ep.Fixture(ep.Box(60, 2), tag="turf")), "ground"
    )
    balls = [
        world.spawn(
            ep.Transform((3 * x, 1)),
            ep.RigidBody(velocity=(0, -4)),
            ep.Collider(ep.Circle(0.5), restitution=1),
        )
        for x in range(2)
    ]
    balls[1].add(Health())
    return world, ground, balls


@pytest.mark.parametrize("form", FORMS)
def test_arguments_and_contact_follow_the_order_of_the_filters(form):
    world, ground, balls = bouncing()
    heard = {}
    for filters in [(Health, "ground"), ("turf", Health), (balls[1],), (None, balls[1]), ("no",)]:
        getattr(world, form)(*filters)(
            lambda a, b, contact, key=filters: heard.setdefault(key, set()).add(
                (a, b, contact.a, contact.fixture_b.entity, round(contact.normal.y))
            )
        )
    world.step(20)
    down, up = {(balls[1], ground) * 2 + (-1,)}, {(ground, balls[1]) * 2 + (1,)}
    assert heard == {
        (Health, "ground"): down,
        ("turf", Health): up,
        (balls[1],): down,
        (None, balls[1]): up,
    }


@pytest.mark.parametrize("form", FORMS)
def test_once_and_cancel_stop_a_listener_even_within_the_step(form):
    world, *_ = bouncing()
    listen, heard = getattr(world, form), []
    once = listen(once=True)(lambda *_: heard.append("once"))
    first = listen()(lambda *_: heard.append("first") or first.cancel() or second.cancel())
    second = listen()(lambda *_: heard.append("second"))
    world.step(20)
    assert heard == ["once", "first"]
    assert not once.active
    once.cancel()


@pytest.mark.parametrize("form", FORMS)
def test_listener_that_raises_after_despawning_does_not_silence_the_next(form):
    world, _, balls = bouncing()
    listen, heard = getattr(world, form), []
    listen(Health)(lambda ball, ground, contact: ball.despawn() or 1 / 0)
    listen(Health)(lambda ball, ground, contact: heard.append(ball[Health].points))
    with pytest.raises(ZeroDivisionError):
        world.step(20)
    world.step(20)
    assert heard == [3]
    assert not balls[1].alive


def test_filters_follow_components_that_come_and_go():
    world, _, balls = bouncing()
    heard = []
    world.on_hit(Health)(lambda ball, ground, contact: heard.append(ball))
    balls[0].add(balls[1].remove(Health))
    world.step(20)
    assert heard == [balls[0]]


def test_hit_needs_its_own_least_speed():
    world, *_ = bouncing()
    heard = []
    for speed in (4, 6):
        world.on_hit(Health, min_speed=speed)(
            lambda a, b, contact, speed=speed: heard.append((speed, contact.approach_speed))
        )
    world.step(20)
    assert heard == [(4, pytest.approx((16 + 2 * 10 * 0.5) ** 0.5, rel=0.03))]


def test_filters_stay_exact_when_there_are_more_of_them_than_bits():
    world, _, balls = bouncing()
    heard = []
    for index in range(200):
        world.on_begin(f"tag{index}")(lambda *_, index=index: heard.append(index))
    balls[0].add("tag150")
    world.step(20)
    assert heard == [150]


def test_filtered_pre_solve_vetoes_only_its_pairs():
    world, _, balls = bouncing()
    world.on_pre_solve(Health, "ground")(lambda *_: False)
    world.step(20)
    assert [ball[ep.Transform].position.y > 0 for ball in balls] == [True, False]


def test_mistakes_fail_at_once():
    world, ground, _ = bouncing()
    with pytest.raises(TypeError, match="with brackets"):
        world.on_begin(lambda a, b, contact: None)
    with pytest.raises(TypeError, match=r"must take \(first, second, contact\)"):
        world.on_begin()(lambda contact: None)
    with pytest.raises(ValueError, match="two sides"):
        world.on_end("a", "b", "c")
    with pytest.raises(ValueError, match="another world"):
        ep.World().on_hit(ground)


def test_a_joint_as_a_filter_matches_an_entity_with_any_kind_of_joint(lab):
    post, heard = lab.fixed((9, 9), ep.Circle(0.1)), []
    lab.world.on_begin(ep.Joint, lab.ground)(lambda first, *_: heard.append(first))
    _plain, hinged, later = lab.box(-3, 1), lab.box(0, 1), lab.box(3, 2)
    hinged.add(ep.RevoluteJoint(post, lab.box(9, 7), (9, 9)))
    lab.world.step()
    later.add(ep.DistanceJoint(post, lab.box(12, 9)))
    lab.world.step(60)
    assert heard == [hinged, later]


@pytest.mark.parametrize("speed", [1.03, 4.99, 77.7])
def test_min_speed_is_exact(make_lab, speed):
    lab, heard = make_lab(gravity=(0, 0)), []
    slow, fast = (lab.ball((x, 0.16), (0, -speed * x)) for x in (0.999, 1.001))
    slow[ep.Transform].position = -5, 0.16
    lab.world.on_hit(None, lab.ground, min_speed=speed)(lambda ball, *_: heard.append(ball))
    lab.world.step(3)
    assert heard == [fast]


def test_a_listener_hears_of_entities_like_those_spawned_before_it(lab):
    world, heard = lab.world, []

    def ball(x):
        parts = ep.Transform((x, 0.4)), ep.RigidBody(), ep.Collider(ep.Circle(0.5))
        return world.spawn(*parts, Health(), "ball")

    early = ball(0)
    world.on_begin(Health)(lambda first, second, contact: heard.append(first))
    late = ball(5)
    world.step()
    assert heard == [early, late]


@pytest.mark.parametrize("filters", [["ball"], ["ball", None], ["ball", "ground"], [None, "ball"]])
def test_each_listener_has_its_own_way_round_however_many_there_are(filters):
    world, heard = ep.World(), []
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(9, 2)), "ground")
    ball = world.spawn(ep.Transform((0, 0.4)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)), "ball")
    for pattern in filters:
        world.on_begin(pattern)(lambda first, second, contact: heard.append(contact))
    world.step()
    for pattern, contact in zip(filters, heard, strict=True):
        a, b, up = (ball, ground, -1) if pattern == "ball" else (ground, ball, 1)
        assert (contact.a, contact.b, contact.normal) == (a, b, pytest.approx((0, up)))
        assert (contact.fixture_a.entity, contact.fixture_b.entity) == (a, b)


def test_a_plugin_that_a_listener_adds_hears_of_the_rest_of_the_step():
    world, heard = ep.World(), []

    class Ear:
        @ep.hookimpl
        def contact_begin(self, contact):
            heard.append(contact.b)

    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
    balls = world.spawn_many(
        [(0, 0.4), (3, 0.4), (6, 0.4)], ep.RigidBody(), ep.Collider(ep.Circle(0.5))
    )
    world.on_begin(once=True)(lambda first, second, contact: world.plugins.add(Ear()))
    world.step()
    assert heard == list(balls)[1:]
