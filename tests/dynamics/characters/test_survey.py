import math
import pickle
import runpy
from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys.systems import characters

kit = runpy.run_path(Path(__file__).with_name("course.py"))
Course, mover, BOX, CAPSULE, DT, GAP = map(
    kit.get, ("Course", "mover", "BOX", "CAPSULE", "DT", "GAP")
)
both_shapes = pytest.mark.parametrize("shape", [CAPSULE, BOX], ids=["capsule", "box"])


class Ghosts:
    def __init__(self):
        self.on, self.asked = True, []

    @ep.hookimpl
    def filter_pair(self, a, b):
        self.asked.append({a.entity, b.entity})
        return not (self.on and any("ghost" in each.entity for each in (a, b)))


@pytest.mark.parametrize("speed", [2, 30, 300])
@pytest.mark.parametrize("by", ["hook", "own predicate", "their predicate"])
def test_passes_just_what_a_pair_filter_refuses(speed, by):
    course = Course(speed=speed, acceleration=1e6).settle()
    ghost = course.block(1, 0, 1.1, 3, "ghost")
    course.block(3, 0, 3.1, 3)
    if by == "hook":
        course.world.plugins.add(Ghosts())
    elif by == "own predicate":
        refusal = ep.Filter(predicate=lambda own, other: "ghost" not in other.entity)
        course.hero[ep.Collider].filter = refusal
    else:
        ghost[ep.Collider].filter = ep.Filter(predicate=lambda own, other: False)
    steps = math.ceil(3 / speed / DT)
    path = course.run(steps, 1)
    assert path[:, 0] == approx(np.minimum(speed * DT * np.arange(1, steps + 1), 2.7), abs=GAP)


def test_fast_wall_that_filter_pair_refuses_does_not_push_it():
    course = Course().settle()
    course.world.plugins.add(Ghosts())
    course.block(-5, 0.02, -4.8, 3, mover(90, 0), "ghost")
    assert course.run(10)[-1, 0] == 0


def test_filter_pair_is_asked_once_until_refilter():
    course, ghosts = Course(), Ghosts()
    ghosts.on = False
    course.floor.add("ghost")
    course.world.plugins.add(ghosts)
    course.settle().run(60, 1)
    assert ghosts.asked == [{course.hero, course.floor}]
    course.settle()
    ghosts.on = True
    course.world.refilter()
    assert course.run(30)[-1, 1] == approx(-3.75, abs=GAP)


def test_filter_pair_may_despawn_what_it_is_asked_about():
    class Reaper:
        @ep.hookimpl
        def filter_pair(self, a, b):
            for entity in (a.entity, b.entity):
                if "doomed" in entity:
                    entity.despawn()

    course = Course(speed=60, acceleration=1e6).settle()
    course.peer((2, 0.01)).add("doomed")
    course.world.plugins.add(Reaper())
    assert course.run(10, 1)[-1, 0] == approx(10)


def resting(course):
    (system,) = (s for s in course.world.systems if isinstance(s, characters.CharacterSystem))
    return system._crowd.members.used["resting"].tolist()


@pytest.mark.parametrize("top_down", [False, True])
def test_those_that_stand_still_take_no_turn_while_another_walks(top_down):
    course = Course(top_down=top_down)
    for x in range(1, 6):
        course.peer((x, 0.01), top_down=top_down)
    course.run(20, -1)
    course.block(20, 0, 21, 1, mover(1, 0))
    course.run(1, -1)
    assert resting(course) == [False, *[True] * 5]


def _set(kind, name, value):
    return lambda course: setattr(course.floor[kind], name, value)


CHANGES = {
    "floor despawned": lambda course: course.floor.despawn(),
    "floor lowered": _set(ep.Transform, "position", (0, -0.1)),
    "floor raised": _set(ep.Transform, "position", (0, 0.1)),
    "floor slid": _set(ep.Transform, "position", (0.2, 0)),
    "floor tilted": _set(ep.Transform, "angle", 0.1),
    "floor a sensor": _set(ep.Collider, "sensor", True),
    "floor a belt": _set(ep.Collider, "tangent_speed", 2),
    "floor filtered": _set(ep.Collider, "filter", ep.Filter(mask=0)),
    "floor one-way": lambda course: course.floor.add(ep.OneWay((0, -1))),
    "floor set moving": lambda course: course.floor.add(mover(1, 0)),
    "floor disabled": lambda course: course.floor.add(ep.RigidBody("static", enabled=False)),
    "wall spawned in it": lambda course: course.block(1.2, 0, 2, 2),
    "peer spawned in it": lambda course: course.peer((1.2, 0)),
    "teleported": lambda course: setattr(course.hero[ep.Transform], "position", (1, 2)),
    "reshaped": lambda course: course.hero.add(ep.Collider(ep.Circle(0.2))),
    "knocked": lambda course: setattr(course.character, "velocity", (5, 0)),
    "flipped": lambda course: setattr(course.character, "up", (0, -1)),
    "jump tapped": lambda course: [course.character.control(jump=held) for held in (1, 0)],
}


@pytest.mark.parametrize("change", CHANGES)
def test_one_at_rest_answers_a_change_in_the_very_next_step(change):
    rested, restless = Course((1, 0.01)).settle(), Course((1, 0.01)).settle()
    assert resting(rested) == [True]
    start = rested.position
    # Any assignment makes it take its turn.
    restless.world.add_system(lambda *_: setattr(restless.character, "speed", 6))
    for course in (rested, restless):
        CHANGES[change](course)
    path = rested.run(5)
    assert tuple(path[0, :2]) != start
    assert path.tolist() == restless.run(5).tolist()


@pytest.mark.parametrize("depth", [0.2, 1.5, 8])
def test_gets_out_of_thick_ground_from_any_depth(depth):
    course = Course((0, -depth), ground=None)
    course.block(-50, -40, 50, 0)
    for _ in range(4):
        course.run(1)
        assert not course.character.crushed
    assert course.position == approx((0, 0), abs=GAP)


def test_one_without_a_shape_does_not_stop_the_others():
    course = Course(acceleration=1e4).settle()
    course.world.spawn(ep.Transform((5, 0)), ep.Character())
    with pytest.raises(ep.EcsphysError, match="one solid convex shape"):
        course.run(1, 1)
    assert course.position.x == approx(6 * DT)


def test_follows_its_entity_as_components_come_and_go():
    course = Course(acceleration=1e4).settle()
    course.hero.remove(ep.Transform)
    course.block(-9, 0, -8, 1)
    course.hero.add(ep.Transform((2, 0.003)))
    assert course.run(1, 1)[0, 0] == approx(2.1)
    course.hero.add(slow := ep.Character(speed=0.6))
    slow.control(-1)
    assert course.run(10)[-1, 0] == approx(2, abs=1e-3)
    course.hero[ep.RigidBody].enabled = False
    assert course.run(10)[-1, 0] == approx(2, abs=1e-3)


def town(count=12, **settings):
    """Characters that walk, jump, rest and ride, among crates and lifts."""
    random, course = np.random.default_rng(5), Course(ground=[(-9, 0), (2 * count + 9, 0)])
    for name, value in settings.items():
        setattr(course.world.settings, name, value)
    for index in range(count):
        x = 2.0 * index + 2
        character = course.peer((x, random.uniform(0, 3)), top_down=index % 7 == 6)[ep.Character]
        character.control(random.integers(-1, 2), random.random() < 0.5)
        if index % 3 == 0:
            course.block(x + 0.7, 0, x + 1.3, 0.6, ep.RigidBody())
        if index % 5 == 0:
            lift = ep.Path([(x, -0.5), (x + 1, 2)], 3, "ping-pong")
            course.block(x - 1, -0.6, x + 1, -0.4, mover(), lift, ep.OneWay())
    return course.world


def future(world, steps=50):
    world.step(steps)
    seen = [character.__getstate__() for _, character in world.query(ep.Character)]
    for state in seen:
        state.update({name: int(state[name] or 0) for name in ("ground", "wall", "ceiling")})
    return world.state_hash(), seen


def test_threads_change_nothing():
    assert future(town(400, threads=3), 30) == future(town(400), 30)


@pytest.mark.parametrize("steps", [0, 7, 45])
def test_save_pickle_copy_and_snapshot_all_have_the_same_future(steps, tmp_path):
    world = town()
    world.step(steps)
    world.save(tmp_path / "save")
    twins = ep.World.load(tmp_path / "save"), pickle.loads(pickle.dumps(world)), deepcopy(world)
    snapshot, expected = world.snapshot(), future(world)
    assert [future(twin) for twin in twins] == [expected] * 3
    for entity, character in world.query(ep.Character)[::2]:
        character.up, character.speed = (1, 0), 1
        if entity % 3:
            entity.despawn()
    world.spawn(ep.Transform((3, 3)), ep.Collider(BOX), ep.Character())
    world.step(5)
    world.restore(snapshot)
    assert future(world) == expected


def test_shift_does_not_lose_a_step_of_a_tweened_platform():
    course = Course(ground=None)
    platform = course.block(-1, -0.2, 1, 0)
    course.settle()
    for _ in range(10):
        platform[ep.Transform].position += (0.05, 0)
        course.world.shift((-100, 30))
        course.run(1)
    assert course.position - course.place(platform) == approx((0, 0.1), abs=GAP)


def test_copies_share_nothing():
    course = Course(speed=3).settle()
    course.character.control(1)
    for twin in (copy(course.character), replace(course.character)):
        twin.velocity = (9, 9)
        assert (twin.speed, course.character.velocity) == (3, (0, 0))
    assert copy(course.character) == course.character != ep.Character(speed=3)
    first, second = course.world.spawn_many([(5, 0), (9, 0)], ep.Collider(BOX), ep.Character())
    first[ep.Character].control(-1)
    course.run(30)
    assert course.place(first).x < 3 and course.place(second).x == 9


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c: setattr(c, "up", (0, 0)), "top_down=True"),
        (lambda c: setattr(c, "top_down", "yes"), "True or False"),
        (lambda c: setattr(c, "ground", 3), "an entity or None"),
        (lambda c: c.control((1, 2, 3)), "two numbers"),
        (lambda c: c.control((math.nan, 0)), "finite"),
        (lambda c: c.control("left"), "must be a number"),
    ],
)
def test_bad_value_is_refused_and_changes_nothing(misuse, message):
    character = ep.Character()
    with pytest.raises(ep.EcsphysError, match=message):
        misuse(character)
    assert character == ep.Character()


def test_characters_outlast_the_plugin_that_spawned_the_first():
    class Host:
        @ep.hookimpl
        def plugin_added(self, world):
            world.spawn(ep.Transform(), ep.Collider(BOX), ep.Character(), "guest")

    world, host = ep.World(), Host()
    world.plugins.add(host)
    world.plugins.remove(host)
    world.step(30)
    ((_, place),) = world.query(ep.Transform, "guest")
    assert place.position.y == approx(-3.75)


def test_rides_a_tile_map_that_a_system_moves_in_the_same_step():
    course, place = Course(ground=None), ep.Transform((-1, -1))
    course.world.spawn(place, ep.TileMap(["##"], {"#": ep.Tile(solid=True)}))
    course.settle()
    for _ in range(10):
        place.position += (0.05, 0.1)
        assert course.run(1)[0, :2] == approx(tuple(place.position + ep.Vec2(1, 1)), abs=GAP)
