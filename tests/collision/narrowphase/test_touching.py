"""When shapes touch, and that each begin has exactly one end."""

import esper
import pytest

import ecsphys as ep


@pytest.mark.parametrize("shape", [ep.Box(1, 1), ep.Circle(0.5), ep.Ellipse(1, 0.6)], ids=repr)
@pytest.mark.parametrize(("gap", "events"), [(0, 1), (0.004, 1), (0.006, 0), (0.019, 0)])
def test_shapes_touch_within_the_slop(space, shape, gap, events):
    space.fixed((0, 0), shape)
    space.fixed((1 + gap, 0), shape, ep.RigidBody())
    space.world.step(3)
    assert space.kinds() == ["begin"] * events


def test_boxes_that_meet_only_at_a_corner_touch(space):
    space.fixed((0, 0), ep.Box(1, 1))
    space.box(1, 1)
    space.world.step()
    assert space.kinds() == ["begin"]


@pytest.mark.parametrize("speed", [0.3, 1, 3, 8, 30])
@pytest.mark.parametrize("shape", [ep.Circle(0.15), ep.Box(0.3, 0.3), ep.Circle(0.6)], ids=repr)
def test_near_miss_sends_no_event(space, speed, shape):
    movers = []
    for lane in range(40):
        space.fixed((0, 4 * lane), ep.Box(1, 1))
        start = (-1.2 - lane / 40 * speed / 60, 4 * lane + 0.51 + shape.bounds()[1].y)
        movers.append(space.fixed(start, shape, ep.RigidBody(velocity=(speed, 0))))
    space.world.step(500)
    assert space.kinds() == []
    assert space.world.group(movers).velocities[:, 0] == pytest.approx(speed)


@pytest.mark.parametrize("speed", [2, 7, 40, 300])
@pytest.mark.parametrize("phase", range(8))
def test_bounce_sends_one_begin_and_one_end(space, speed, phase):
    space.fixed((0, 0), ep.Box(1, 4))
    ball = space.ball((-1 - speed / 60 * phase / 8, 0), (speed, 0), restitution=1)
    space.world.step(40)
    assert space.kinds() == ["begin", "end"]
    assert space.log[0][2].approach_speed == pytest.approx(speed, rel=1e-4)
    assert ball[ep.RigidBody].velocity.x == pytest.approx(-speed, rel=1e-4)


def test_slow_approach_begins_while_the_manifold_is_recycled(space):
    space.fixed((0, 0), ep.Box(1, 1))
    space.box(1.0155, 0, ep.RigidBody(velocity=(-0.06, 0)))
    space.world.step(10)
    assert (space.kinds(), space.world.stats.recycled_contacts) == ([], 1)
    space.world.step()
    assert space.kinds() == ["begin"]


def test_sideways_slide_ends_within_the_recycle_distance(space):
    space.fixed((0, 0), ep.Box(1, 1))
    slider = space.box(0, 1.001, ep.RigidBody(velocity=(0.3, 0)))
    while "end" not in space.kinds():
        space.world.step()
    assert 1 <= slider[ep.Transform].position.x <= 1 + 0.05 + 0.005 + 0.3 / 60


def _in_esper(call):
    def cause(world, box):
        with world:
            call(box)

    return cause


def _set(kind, name, value):
    return lambda world, box: setattr(box[kind], name, value)


def _leave_bounds(world, box):
    box[ep.RigidBody].asleep = False
    world.bounds = ((50, 50), (60, 60))


CAUSES = {
    "teleport": ("parted", _set(ep.Transform, "position", (0, 50))),
    "jump": ("parted", _set(ep.RigidBody, "velocity", (0, 9))),
    "despawn": ("despawned", lambda world, box: box.despawn()),
    "clear": ("despawned", lambda world, box: world.clear()),
    "esper delete": ("despawned", _in_esper(esper.delete_entity)),
    "esper clear": ("despawned", _in_esper(lambda box: esper.clear_database())),
    "no collider": ("removed", lambda world, box: box.remove(ep.Collider)),
    "no transform": ("removed", lambda world, box: box.remove(ep.Transform)),
    "no body": ("removed", _in_esper(lambda box: esper.remove_component(box, ep.RigidBody))),
    "no fixture": ("removed", lambda _, box: box[ep.Collider].remove(box[ep.Collider].fixtures[0])),
    "mask": ("filtered", _set(ep.Collider, "filter", ep.Filter(mask=0))),
    "predicate": ("filtered", _set(ep.Collider, "filter", ep.Filter(predicate=lambda *_: False))),
    "disable": ("disabled", _set(ep.RigidBody, "enabled", False)),
    "static": ("changed", _set(ep.RigidBody, "kind", "static")),
    "bounds": ("outside", _leave_bounds),
}


@pytest.mark.parametrize("steps", [5, 90], ids=["awake", "asleep"])
@pytest.mark.parametrize("cause", CAUSES)
def test_begin_gets_exactly_one_end(lab, cause, steps):
    box = lab.box(0, 0.5)
    lab.world.step(steps)
    reason, act = CAUSES[cause]
    act(lab.world, box)
    lab.world.step(20)
    assert lab.kinds(box, lab.ground) == ["begin", "end"]
    assert lab.log[1][2].reason == reason
    assert lab.world.stats.contacts == 0


def test_falling_asleep_ends_and_evicts_nothing(lab):
    lab.box(0, 0.5), lab.box(0, 1.5)
    lab.settle()
    assert lab.kinds() == ["begin", "begin"]
    assert (lab.world.stats.pairs, lab.world.stats.contacts) == (2, 2)


def test_no_pair_outlives_its_fixtures_or_its_overlap(lab):
    boxes = [lab.box(x, 0.5) for x in range(5)]
    lab.world.step(5)
    assert lab.world.stats.pairs == 9
    boxes[0][ep.Transform].position = (0, 100)
    for box in boxes[1:]:
        box.despawn()
    lab.world.step()
    assert lab.world.stats.pairs == 0


def test_chain_is_one_fixture_to_listeners(make_lab):
    lab = make_lab(ground=False)
    lab.fixed((0, 0), ep.Chain([(x, 0) for x in range(11)]), friction=0)
    lab.box(1, 0.5, ep.RigidBody(velocity=(5, 0)))
    lab.world.step(180)
    assert lab.kinds() == ["begin", "end"]


@pytest.mark.parametrize("sensor_kind", ["static", "kinematic", "dynamic"])
@pytest.mark.parametrize("visitor_kind", ["kinematic", "dynamic"])
@pytest.mark.parametrize("speed", [2, 100, 900])
def test_sensor_on_any_body_reports_what_crosses_it(space, sensor_kind, visitor_kind, speed):
    space.fixed((0, 0), ep.Box(0.1, 4), ep.RigidBody(sensor_kind), sensor=True)
    ball = space.fixed((-0.7, 0), ep.Circle(0.15), ep.RigidBody(visitor_kind, velocity=(speed, 0)))
    space.world.step(60)
    assert space.kinds() == ["begin", "end"]
    assert ball[ep.RigidBody].velocity == (speed, 0)


def test_fast_sensor_reports_the_static_things_that_it_crosses(space):
    space.fixed((0, 0), ep.Box(0.1, 4))
    space.ball((-0.7, 0), (100, 0), sensor=True)
    space.world.step(5)
    assert space.kinds() == ["begin", "end"]


def test_sensor_behind_a_wall_does_not_see_a_ball_that_the_wall_stopped(space):
    wall = space.fixed((0, 0), ep.Box(0.1, 4))
    space.fixed((0.5, 0), ep.Box(0.1, 4), sensor=True)
    ball = space.ball((-0.7, 0), (200, 0))
    space.world.step(5)
    assert space.kinds() == space.kinds(ball, wall) == ["begin"]


def test_handler_can_name_a_foot_sensor(lab):
    foot = ep.Fixture(ep.Box(0.5, 0.2, offset=(0, -0.5)), sensor=True, tag="foot", data=7)
    hero = lab.world.spawn(ep.Transform((0, 1)), ep.RigidBody(), ep.Collider(ep.Box(1, 1), foot))
    steps = []
    lab.world.on_begin("foot")(lambda a, b, contact: steps.append((a, b, contact.fixture_a.data)))
    lab.world.step(60)
    assert steps == [(hero, lab.ground, 7)]


def test_two_segments_are_detected_but_not_resolved(space):
    space.fixed((0, 0), ep.Segment((-1, 0), (1, 0)))
    rod = space.fixed((0, 1), ep.Segment((0, -0.5), (0, 0.5)), ep.RigidBody(velocity=(0, -2)))
    space.world.step(60)
    assert space.kinds() == ["begin", "end"]
    assert rod[ep.Transform].position.y == pytest.approx(-1, abs=1e-5)


def test_world_without_a_solver_only_detects(make_lab):
    lab = make_lab(world={"solver": None})
    box = lab.box(0, 5)
    lab.world.step(10)
    assert box[ep.Transform].position == (0, 5)
    box[ep.Transform].position = (0, 0.2)
    lab.world.step(10)
    assert box[ep.Transform].position == (0, 0.2)
    assert lab.log[0][2].separations == pytest.approx((-0.3, -0.3))
    box[ep.Transform].position = (0, 3)
    lab.world.step()
    assert lab.kinds() == ["begin", "end"]


def test_a_body_that_a_system_takes_away_and_back_within_a_step_still_rests_on_the_ground():
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
    box = world.spawn(ep.Transform((0, 0.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    world.step(5)

    def send_to(x):
        def send(world, dt):
            if world.step_count == 6:
                box[ep.Transform].position = (x, 0.5)

        return send

    world.add_system(send_to(100), before="narrowphase")
    world.add_system(send_to(0), after="narrowphase")
    world.step(60)
    assert box[ep.Transform].position.y == pytest.approx(0.5, abs=0.005)
