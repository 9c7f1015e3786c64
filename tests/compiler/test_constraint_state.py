"""A plugin's joint is saved, copied and rolled back exactly, and its mistakes are contained."""

import copy
import gc
import math
import pickle
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.compiled import Array, Constraint, JointRow, interpreted
from ecsphys.components.invariants import check_tables
from ecsphys.errors import CompileError, PluginError, SaveError
from tests.compiler.joints import Hinge, Rod, Rope, Weld, along
from tests.compiler.test_constraints import hung, medley


class Profile(NamedTuple):
    heights: Array[float]
    which: int


class Shelf(Constraint, locked=1):
    profile: Profile

    def rows(self, a, b):
        heights, which = self.profile
        return (along(b.anchor.y - a.anchor.y - heights[which], ep.Vec2(0, 1), a.arm, b.arm),)


def shelved(world, heights, which=0):
    book = world.spawn(ep.Transform((-9, 1)), ep.RigidBody())
    world.spawn(joint := Shelf(world.spawn(ep.Transform()), book, profile=(heights, which)))
    return joint


def through_a_file(world, path):
    world.save(path)
    return ep.World.load(path, components=[Hinge, Rod, Rope, Weld, Shelf])


@pytest.mark.parametrize(
    "again",
    [through_a_file, lambda w, _: pickle.loads(pickle.dumps(w)), lambda w, _: copy.deepcopy(w)],
)
def test_a_copy_goes_on_to_the_bit(again, tmp_path):
    world = medley(3, count=12)
    shelved(world, [0.9, 1.1], 1)
    world.step(20)
    other = again(world, tmp_path / "world")
    world.step(30)
    expected = world.state_hash()
    del world
    gc.collect()
    other.step(30)
    assert other.state_hash() == expected


def test_a_save_names_the_class_that_it_lacks(tmp_path):
    hung()[0].save(tmp_path / "world")
    with pytest.raises(SaveError, match="holds a Rod; pass that class"):
        ep.World.load(tmp_path / "world")
    with pytest.raises(SaveError, match="not a Constraint"):
        ep.World.load(tmp_path / "world", components=[type("Rod", (), {})])


def test_a_snapshot_undoes_edits_and_rows_that_went_to_other_classes():
    world = medley(4, count=12)
    shelf = shelved(world, [1.0])
    world.step(5)
    snapshot = world.snapshot()
    world.step(25)
    expected = world.state_hash()
    for _ in range(2):
        world.restore(snapshot)
        shelf.profile = Profile([5.0, 2.0], 1)
        for joint in world.joints()[:-1:2]:
            joint.entity.despawn()
            shelved(world, np.arange(3.0), 1)
        world.step(3)
        gc.collect()
        world.restore(snapshot)
        check_tables(world._engine.binding)
        world.step(25)
        assert world.state_hash() == expected and shelf.profile.which == 0


def test_an_array_is_copied_and_cannot_be_edited_in_place():
    heights = np.array([1.0])
    joint = shelved(ep.World(), heights)
    heights[0] = 7
    assert joint.profile.heights.tolist() == [1]
    with pytest.raises(ValueError, match="read-only"):
        joint.profile.heights[0] = 7


class Brittle(Constraint, locked=1):
    spoilt: int = 0

    def rows(self, a, b):
        slope = (1.0, math.nan, 1e30, 1.0)[self.spoilt]
        return (JointRow(b.anchor.y / (3 - self.spoilt), linear_b=ep.Vec2(0, slope / 3)),)


@pytest.mark.parametrize("rigid", ["off", "always"])
@pytest.mark.parametrize("mode", [nullcontext, interpreted])
@pytest.mark.parametrize(
    ("spoilt", "error"),
    [(1, PluginError), (2, PluginError), (3, ZeroDivisionError), (4, IndexError)],
)
def test_a_joint_that_fails_goes_slack_and_the_others_hold(rigid, mode, spoilt, error):
    world = ep.World((0, -10), settings=ep.Settings(rigid=rigid))
    ground = world.spawn(ep.Transform())
    weights = [world.spawn(ep.Transform((x, 0)), ep.RigidBody()) for x in range(11)]
    joints = [world.spawn(Brittle(ground, each))[Brittle] for each in weights]
    world.step(5)
    joints[2].spoilt = spoilt
    with mode(), pytest.raises(error) as caught:
        world.step()
    assert repr(joints[2]) in "".join([str(caught.value), *getattr(caught.value, "__notes__", ())])
    falls = [-each[ep.RigidBody].velocity.y for each in weights]
    assert falls == pytest.approx([10 / 60 * (x == 2) for x in range(11)], abs=2e-3)
    joints[2].spoilt = 0
    world.step(30)
    assert abs(weights[2][ep.Transform].position.y) < 1e-3


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda a, b, joint: Rod(a, b), "needs the keyword length"),
        (lambda a, b, joint: Rod(a, b, lenght=1), "Did you mean 'length'"),
        (lambda a, b, joint: Rod(a, b, length=1, motor_speed=1), "driven=True"),
        (lambda a, b, joint: Rod(a, a, length=1), "to itself"),
        (lambda a, b, joint: Constraint(a, b), "only a base"),
        (lambda a, b, joint: Shelf(a, b, profile=([math.inf], 0)), "finite"),
        (lambda a, b, joint: Shelf(a, b, profile=3), "must be Profile"),
        (lambda a, b, joint: setattr(joint, "length", "long"), "Rod.length"),
        (lambda a, b, joint: setattr(joint, "length", -1), "needs a length"),
        (lambda a, b, joint: setattr(joint, "lenght", 1), "Did you mean 'length'"),
        (lambda a, b, joint: setattr(joint, "limits", (0, 1)), "driven=True"),
    ],
)
def test_bad_values_are_refused_and_change_nothing(edit, words):
    world, weight, joint = hung()
    with pytest.raises((ep.EcsphysError, ValueError), match=words):
        edit(joint.a, weight, joint)
    world.step(30)
    assert joint.length == 2 and weight[ep.Transform].position.y == pytest.approx(-2, abs=1e-3)


@pytest.mark.parametrize(
    ("heading", "line", "error", "words"),
    [
        ("locked=3, driven=True):", "return ()", PluginError, "at most 3"),
        ("locked=1):\n    limits: float", "return ()", PluginError, "would hide"),
        ("locked=1):\n    name: str", "return ()", PluginError, "cannot be a str"),
        ("locked=2):", "return (JointRow(0),)", PluginError, "tuple of 2 JointRow"),
        ("locked=1):", "return JointRow(0)", PluginError, "tuple of 1 JointRow"),
        ("locked=1):", "return (JointRow([0][0]),)", CompileError, "line 4, in J.rows"),
    ],
)
def test_a_malformed_class_is_refused_before_any_step(module, heading, line, error, words):
    world, weight, joint = hung()
    with pytest.raises(error, match=words):
        kind = module(f"class J(Constraint, {heading}\n    def rows(self, a, b):\n        {line}").J
        world.spawn(kind(joint.a, weight))
    assert world.joints() == [joint]
