import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import testing
from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import pile, pyramid
from ecsphys_plugins.mpr import Mpr
from ecsphys_plugins.sequential_impulses import SequentialImpulses
from ecsphys_plugins.spatial_hash import SpatialHash
from ecsphys_plugins.xpbd import Xpbd

CHOICES = {"broadphase": "spatial-hash", "narrowphase": "mpr", "solver": "sequential-impulses"}


def using(slot, sleep=False):
    return EcsphysRig(Options(sleep=sleep), plugins=[CHOICES[slot]], **{slot: CHOICES[slot]})


def test_each_conforms():
    testing.check_broadphase(SpatialHash)
    testing.check_narrowphase(Mpr)
    testing.check_solver(SequentialImpulses)
    testing.check_solver(Xpbd)


def test_spatial_hash_gives_the_trees_simulation_through_edits_and_a_restore():
    hashes = []
    for rig in (EcsphysRig(), using("broadphase")):
        world, bodies = rig.world, pile(rig, 12, 8)
        early = world.snapshot()
        world.step(40)
        for body in bodies[::5]:
            body.despawn()
        for x in range(-5, 5):
            rig.add((x, 9), ep.Circle(0.3), velocity=(0, -40))
        bodies[1][ep.RigidBody].enabled = False
        world.shift((1e5, -300))
        world.step(40)
        first = world.state_hash()
        world.restore(early)
        world.step(60)
        hashes.append((first, world.state_hash()))
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("slot", ["narrowphase", "solver"])
def test_pyramid_stands_and_falls_asleep(slot):
    rig = using(slot, sleep=True)
    top = pyramid(rig, 8)[-1]
    rig.step(180)
    assert top[ep.Transform].position == pytest.approx((0, 7.5), abs=0.04)
    assert rig.world.stats.awake_bodies == 0


def test_sequential_impulses_bounce_a_ball_to_the_height_of_its_restitution():
    rig = using("solver")
    rig.add((0, -1), ep.Box(20, 2), kind="static")
    ball, heights = rig.add((0, 5.5), ep.Circle(0.5), restitution=0.8), []
    for _ in range(130):
        rig.step()
        heights.append(ball[ep.Transform].position.y - 0.5)
    assert max(heights[70:]) == pytest.approx(0.64 * 5, rel=0.05)


def test_world_with_all_three_is_saved_copied_and_carries_on_identically(tmp_path):
    rig = EcsphysRig(plugins=CHOICES.values(), **CHOICES)
    pile(rig, 6, 5)
    rig.step(40)
    rig.world.save(tmp_path / "world")
    loaded = ep.World.load(tmp_path / "world", plugins=list(CHOICES.values()))
    worlds = [rig.world, loaded, copy.deepcopy(rig.world), pickle.loads(pickle.dumps(rig.world))]
    for world in worlds:
        world.step(40)
    assert {(world.state_hash(), world.solver) for world in worlds} == {
        (rig.world.state_hash(), "sequential-impulses")
    }


NO_NUMBA = """
import sys, ecsphys as ep
from ecsphys.compiler import native
names = {"broadphase": "spatial-hash", "narrowphase": "mpr", "solver": "xpbd"}
world = ep.World(plugins=[*names.values(), "liquid", "sequential-impulses"], **names)
world.solver = "sequential-impulses"
world.spawn(liquid := world.plugins["liquid"].Liquid())
liquid.fill((0, 0), (1, 1))
native.address_of = None
for x in range(30):
    world.spawn(ep.Transform((0.9 * x, 0)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)))
    world.solver = ("xpbd", "sequential-impulses")[x % 2]
    world.step()
print(world.stats.contacts > 0, "numba" in sys.modules)
"""


def test_they_compile_when_chosen_and_never_later_and_import_no_numba():
    done = subprocess.run([sys.executable, "-c", NO_NUMBA], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["True", "False"], "")


def test_the_spatial_hash_refuses_a_crowd_before_it_takes_the_memory():
    with pytest.raises(ep.errors.LimitError, match="pairs of boxes overlap"):
        SpatialHash().pairs(np.tile([0.0, 0.0, 1.0, 1.0], (50_000, 1)))
