"""Every slot, filled from outside: by a wrapper of the built-in, and by ones that misbehave."""

from contextlib import nullcontext

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import testing
from ecsphys.algorithms import ShapePairs, Solution, built_in
from ecsphys.components.invariants import check_tables
from ecsphys.errors import PluginError

METHODS = {
    "broadphase": "pairs",
    "narrowphase": "collide",
    "manifold": "manifold",
    "toi": "time_of_impact",
    "solver": "solve",
    "mixer": "mix",
}
SLOTS = list(METHODS)


class Mine:
    def __init__(self, slot, **methods):
        self.slot, self.algorithm = slot, type("Algorithm", (), {})()
        vars(self.algorithm).update(methods)

    @ep.hookimpl
    def register_algorithms(self, registry):
        registry.add(self.slot, "mine", lambda: self.algorithm)


def sound(slot):
    return getattr(built_in(slot, getattr(ep.World(), slot)), METHODS[slot])


def world_with(slot, function, **more):
    plugin = Mine(slot, **{METHODS[slot]: function}, **more)
    return ep.World((0, -10), plugins=[plugin], **{slot: "mine"})


def spawn(world, shape, at, *more, material=None, **body):
    collider = ep.Collider(shape, **material or {})
    return world.spawn(ep.Transform(at), ep.RigidBody(**body), collider, *more)


def floor(world, shape=None):
    return world.spawn(ep.Transform((0, -1)), ep.Collider(shape or ep.Box(60, 2)))


def yard(world):
    """A stack, an ellipse and a ball that would tunnel. Returns where each should come to rest."""
    floor(world, ep.Chain([(-30, 1), (-2, 1), (0.2, 1), (9, 1), (30, 1)]))
    return {
        spawn(world, ep.Box(1, 1), (0, 0.55)): (0, 0.5),
        spawn(world, ep.Box(1, 1), (0.1, 1.7)): (0.1, 1.5),
        spawn(world, ep.Ellipse(2, 1), (4, 0.6)): (4, 0.5),
        spawn(world, ep.Circle(0.1, offset=(1, 0)), (7, 7), velocity=(0, -150)): (7, 0.1),
    }


def assert_settled(places):
    for entity, place in places.items():
        assert entity[ep.Transform].position == pytest.approx(place, abs=0.02)


def run(world, steps):
    errors = []
    for _ in range(steps):
        try:
            world.step()
        except Exception as error:
            errors.append(error)
    return errors


@pytest.mark.parametrize("slot", SLOTS)
@pytest.mark.parametrize("threads", [1, 2])
def test_built_in_algorithm_works_through_its_protocol(slot, threads):
    calls, inner = [], sound(slot)
    world = world_with(slot, lambda *arguments: calls.append(1) or inner(*arguments))
    world.settings.threads = threads
    places = yard(world)
    world.step(90)
    assert calls
    assert_settled(places)
    assert world.stats.awake_bodies == 0


@pytest.mark.parametrize("slot", SLOTS)
def test_slot_is_assigned_in_mid_run_and_falls_back_when_its_plugin_goes(slot):
    calls, inner, world = [], sound(slot), ep.World((0, -10))
    default, places = getattr(world, slot), yard(world)
    world.step(2)
    function = {METHODS[slot]: lambda *arguments: calls.append(1) or inner(*arguments)}
    plugin = world.plugins.add(Mine(slot, **function))
    assert world.algorithms(slot)[-1] == "mine"
    setattr(world, slot, "mine")
    world.step(3)
    world.plugins.remove(plugin)
    heard = len(calls)
    world.step(90)
    assert (getattr(world, slot), len(calls)) == (default, heard)
    assert heard
    assert_settled(places)


@pytest.mark.parametrize("slot", SLOTS)
def test_algorithm_that_raises_is_named_and_the_built_in_stands_in(slot):
    world, plain = world_with(slot, lambda *_: 1 / 0), ep.World((0, -10))
    yard(world), yard(plain)
    errors = run(world, 40)
    plain.step(40)
    assert {type(error) for error in errors} == {ZeroDivisionError}
    assert f"The {slot} 'mine' of the plugin Mine raised this" in errors[0].__notes__[0]
    assert world.state_hash() == plain.state_hash()


NAN, UP = float("nan"), (0, 1)


def still(bodies, contacts, **changes):
    n, m = len(bodies.velocities), len(contacts.bodies)
    shapes = [(n, 2), n, (n, 2), n, (m, 2), m]
    return Solution(*map(np.zeros, shapes))._replace(**changes)


BAD = [
    ("broadphase", lambda boxes: [(0, len(boxes))], "indices from 0 to"),
    ("broadphase", lambda boxes: [(-1, 0)], "indices from 0 to"),
    ("broadphase", lambda boxes: np.zeros((3, 2)), "integer dtype"),
    ("broadphase", lambda boxes: np.zeros((2, 3), int), r"shape \(m, 2\)"),
    ("broadphase", lambda boxes: [(0, 1), (2,)], "Expected an"),
    ("broadphase", lambda boxes: None, "not None"),
    ("narrowphase", lambda *_: ep.Penetration(NAN, UP), "depth must be finite"),
    ("narrowphase", lambda *_: ep.Penetration(1, (0, 0)), "unit vector"),
    ("narrowphase", lambda *_: ep.Penetration(1, (0, 1, 0)), "two numbers"),
    ("narrowphase", lambda *_: True, "Expected a Penetration"),
    ("manifold", lambda *_: ep.Manifold(UP, [ep.ManifoldPoint((NAN, 0), 0)]), "point must be"),
    ("manifold", lambda *_: ep.Manifold(UP, [ep.ManifoldPoint((0, 0), 0)] * 3), "at most two"),
    ("toi", lambda *_: ep.Impact(1.5, (0, 0), UP), "from 0 to 1"),
    ("toi", lambda *_: 0.5, "Expected an Impact"),
    ("solver", lambda b, c, s: still(b, c, turns=np.zeros(99)), "turns must have shape"),
    ("solver", lambda b, c, s: still(b, c, offsets=b.velocities * NAN), "offsets must be finite"),
    ("solver", lambda b, c, s: None, "Expected a Solution"),
    ("mixer", lambda a, b: (-1, 0), "friction must not be negative"),
    ("mixer", lambda a, b: 0.5, "Expected a pair"),
]


@pytest.mark.parametrize(("slot", "function", "message"), BAD)
def test_bad_output_names_the_plugin_and_never_reaches_a_kernel(slot, function, message):
    world, plain = world_with(slot, function), ep.World((0, -10))
    yard(world), yard(plain)
    errors = run(world, 20)
    plain.step(20)
    with pytest.raises(PluginError, match=f"The {slot} 'mine' of the plugin Mine.*{message}"):
        raise errors[0]
    assert world.state_hash() == plain.state_hash()


@pytest.mark.parametrize(
    ("slot", "method", "function", "message"),
    [
        ("broadphase", "update", lambda boxes, changed: [(0, 10**9)], "indices from"),
        ("narrowphase", "collide_batch", lambda p: (p.margins, p.radii * NAN), "finite"),
        ("narrowphase", "collide_batch", lambda p: (p.margins, p.radii * 0), "unit vectors"),
        ("manifold", "manifold_batch", lambda p, n: (n, n), "points must have shape"),
    ],
)
def test_bad_batch_output_is_refused_too(slot, method, function, message):
    world = world_with(slot, sound(slot), **{method: function})
    places = yard(world)
    errors = run(world, 60)
    with pytest.raises(PluginError, match=f"plugin Mine.*{message}"):
        raise errors[0]
    assert_settled(places)


@pytest.mark.parametrize("slot", SLOTS)
@pytest.mark.parametrize("edit", ["despawn", "spawn", "teleport", "reshape", "leave", "clear"])
def test_algorithm_may_edit_the_world_in_the_middle_of_its_call(slot, edit):
    inner, done, touching = sound(slot), [], []

    def meddle(*arguments):
        if world.step_count >= 3 and not done:
            done.append(True)
            ball = list(places)[-1]
            if edit == "despawn":
                for entity in (top, ball):
                    entity.despawn()
                    del places[entity]
            elif edit == "spawn":
                for x in range(40):  # Enough to move the tables.
                    places[spawn(world, ep.Circle(0.2), (-3 - x / 2, 0.2))] = (-3 - x / 2, 0.2)
            elif edit == "teleport":
                top[ep.Transform].position = places[top] = (-6, 0.5)
            elif edit == "reshape":
                top[ep.Collider].fixtures[0].shape = ep.Box(0.8, 0.6)
                places[top] = (0.1, 1.3)
            elif edit == "leave":
                world.plugins.remove(next(iter(world.plugins)))
            else:
                world.clear()
                places.clear()
        return inner(*arguments)

    world = world_with(slot, meddle)
    places = yard(world)
    top = list(places)[1]
    world.on_begin()(lambda *_: touching.append(1))
    world.on_end()(lambda *_: touching.pop())
    world.step(90)
    assert done
    check_tables(world._engine.binding)
    assert_settled(places)
    assert len(touching) == len(places)


def test_broadphases_of_any_kind_give_the_same_simulation():
    hashes = set()
    for name, function in {
        "tree": None,
        "sap": None,
        "brute": None,
        "mine": lambda boxes: {(i, j) for i in range(len(boxes)) for j in range(len(boxes))},
    }.items():
        world = ep.World(plugins=[Mine("broadphase", pairs=function)], broadphase=name)
        yard(world)
        world.step(30)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_incremental_broadphase_hears_only_of_the_boxes_that_changed():
    heard = []

    def update(boxes, changed):
        assert not boxes.flags.writeable
        heard.append((changed.tolist(), (boxes[:, 0] <= boxes[:, 2]).tolist()))
        return []

    world = world_with("broadphase", sound("broadphase"), update=update)
    posts = [world.spawn(ep.Transform((3 * x, 0)), ep.Collider(ep.Box(1, 1))) for x in range(3)]
    world.step(2)
    posts[0].despawn()
    posts[2][ep.Transform].position = (50, 0)
    world.step(2)
    assert heard == [([0, 1, 2], [True] * 3), ([0, 2], [False, True, True])]


def test_narrowphase_decides_what_overlaps_and_sees_a_chain_link_by_link():
    seen = set()
    world = world_with("narrowphase", lambda a, pose_a, b, pose_b: seen.add(a))
    floor(world, ep.Chain([(-9, 1), (-4, 1), (-3, 1), (3, 1), (9, 1)]))
    sunk = spawn(world, ep.Box(1, 1), (0, 0.2))
    world.step(60)
    assert seen == {ep.Segment((-3, 1), (3, 1))}
    assert sunk[ep.Transform].position.y < -3


class CirclePoints:
    """A batch manifold builder for circles."""

    def manifold(self, shape_a, pose_a, shape_b, pose_b, normal, margin):
        return ep.manifold(shape_a, pose_a, shape_b, pose_b, normal, margin)

    def manifold_batch(self, pairs, normals):
        a, b = (pairs.vertices[pairs.starts[:, side]] for side in range(2))
        gaps = ((b - a) * normals).sum(axis=1) - pairs.radii.sum(axis=1)
        points = a + normals * (pairs.radii[:, 0] + gaps / 2)[:, None]
        return np.stack([points, points], 1), np.stack([gaps, np.full_like(gaps, np.inf)], 1)


def test_batch_manifolds_hold_a_ball_on_a_ball():
    testing.check_manifold(CirclePoints, shapes=[ep.Circle], cases=40)
    world = world_with("manifold", lambda *_: 1 / 0, manifold_batch=CirclePoints().manifold_batch)
    world.spawn(ep.Transform((100, 50), 1.0), ep.Collider(ep.Circle(2)))
    ball = spawn(world, ep.Circle(0.5), (100, 53))
    world.step(60)
    assert world.contacts(ball)[0].points[0] == pytest.approx((100, 52), abs=0.005)


def test_engine_packs_pairs_as_the_public_helper_does():
    batches = []

    def collide_batch(pairs):
        batches.append(pairs)
        return np.zeros(1), np.zeros((1, 2))

    world = world_with("narrowphase", sound("narrowphase"), collide_batch=collide_batch)
    pair = ep.Box(2, 1, 0.1), (5, 6, 0.3), ep.Capsule((0, 0), (1, 0), 0.2), (5.5, 6.5, 2.0)
    for shape, (x, y, angle) in (pair[:2], pair[2:]):
        world.spawn(ep.Transform((x, y), angle), ep.RigidBody(), ep.Collider(shape))
    world.step()
    for ours, theirs in zip(batches[0], ShapePairs.of([pair], 0.02), strict=True):
        assert ours == pytest.approx(theirs)


def test_manifold_of_one_end_point_lets_a_plank_tip():
    def left_end(*arguments):
        found = ep.manifold(*arguments)
        return found and found._replace(points=[min(found.points, key=lambda p: p.point.x)])

    world = world_with("manifold", left_end)
    floor(world)
    plank = spawn(world, ep.Box(2, 0.2), (0, 0.1))
    world.step(10)
    assert plank[ep.Transform].angle < -0.03


def test_toi_that_sees_nothing_lets_a_bullet_through():
    world = world_with("toi", lambda *_: None)
    ball = list(yard(world))[-1]
    world.step(10)
    assert ball[ep.Transform].position.y < -10


def test_toi_plugin_does_not_snag_a_fast_box_on_the_seams_of_a_floor():
    world = world_with("toi", sound("toi"))
    for x in range(60):
        world.spawn(ep.Transform((x, -0.5)), ep.Collider(ep.Box(1, 1)))
    box = spawn(world, ep.Box(0.5, 0.5), (0, 0.25), material={"friction": 0})
    world.step(10)
    box[ep.RigidBody].velocity = (40, 0)
    world.step(60)
    assert box[ep.Transform].position.x == pytest.approx(40, rel=0.01)


def test_mixer_sets_friction_once_a_pair_and_again_after_an_edit_or_a_switch():
    asked = []
    world = world_with("mixer", lambda a, b: asked.append(b) or (min(a.friction, b.friction), 0))
    floor(world)
    box = spawn(world, ep.Box(1, 1), (0, 0.5), material={"friction": 0.15}, velocity=(9, 0))

    def slowing():
        before = box[ep.RigidBody].velocity.x
        world.step(30)
        return (before - box[ep.RigidBody].velocity.x) / 0.5

    assert slowing() == pytest.approx(1.5, rel=0.02)
    assert asked == list(box[ep.Collider].fixtures)
    box[ep.Collider].friction = 0.0375
    assert slowing() == pytest.approx(0.375, rel=0.02)
    world.mixer = "geometric"
    assert slowing() == pytest.approx(10 * (0.6 * 0.0375) ** 0.5, rel=0.02)


def test_solver_moves_bodies_as_it_says_within_what_they_allow():
    def drift(bodies, contacts, settings):
        ones = np.ones(len(bodies.velocities))
        return still(bodies, contacts, offsets=bodies.accelerations * 0.01, turns=ones * 0.1)

    world = world_with("solver", drift)
    free = spawn(world, ep.Box(2, 1), (0, 0))
    upright = spawn(world, ep.Box(1, 1), (9, 0), fixed_rotation=True, gravity_scale=2)
    lift = spawn(world, ep.Box(1, 1), (20, 0), kind="kinematic", velocity=(0, 6))
    free[ep.RigidBody].apply_force((40, 0))
    world.step(2)
    poses = world.group([free, upright, lift]).poses
    assert poses == pytest.approx(np.array([(0.2, -0.2, 0.2), (9, -0.4, 0), (20, 0.2, 0)]))


def test_plugin_solver_leaves_jointed_islands_to_the_built_in_and_reports_hits():
    sizes, hits, paths = set(), [], []

    def solve(bodies, contacts, settings):
        sizes.add(len(bodies.velocities))
        return built_in("solver", "soft").solve(bodies, contacts, settings)

    for world in (world_with("solver", solve), ep.World((0, -10))):
        ground, bob = floor(world), spawn(world, ep.Circle(0.2), (11, 2))
        world.spawn(ep.RevoluteJoint(ground, bob, (10, 2)))
        box = spawn(world, ep.Box(1, 1), (0, 1.3))
        world.on_hit(box)(lambda box, other, contact: hits.append(contact.approach_speed))
        with pytest.warns(match="solve_all") if world.solver == "mine" else nullcontext():
            world.step()
        world.step(49)
        paths.append(bob[ep.Transform].pose)
        assert world.contacts(box)[0].normal_impulse == pytest.approx(10 / 60, rel=0.02)
    assert sizes == {2}
    assert paths[0] == paths[1]
    assert hits == pytest.approx([4, 4], rel=0.05)


def test_no_solver_only_detects_and_can_be_switched_either_way():
    world = ep.World((0, -10), solver=None)
    floor(world)
    box = spawn(world, ep.Box(1, 1), (0, 0.3))
    world.step(30)
    assert (world.solver, world.stats.contacts, box[ep.Transform].position.y) == (None, 1, 0.3)
    world.solver = "soft"
    world.step(60)
    assert box[ep.Transform].position.y == pytest.approx(0.5, abs=0.01)
    world.solver = None
    box[ep.Transform].position = (0, 5)
    world.step(30)
    assert (world.stats.contacts, box[ep.Transform].position.y) == (0, 5)


def test_bad_choice_leaves_the_old_one():
    world = ep.World(plugins=[Mine("mixer", blend=max)])
    with pytest.raises(PluginError, match=r"plugin Mine.*no mix\(\) method"):
        world.mixer = "mine"
    with pytest.raises(TypeError, match="chosen by name"):
        world.broadphase = built_in("broadphase", "sap")
    with pytest.raises(KeyError, match="Did you mean 'soft'"):
        world.solver = "sotf"
    with pytest.raises(TypeError, match=r"plugins=\['mpr'\]"):
        ep.World(plugins="mpr")
    assert (world.mixer, world.broadphase, world.solver) == ("geometric", "tree", "soft")
