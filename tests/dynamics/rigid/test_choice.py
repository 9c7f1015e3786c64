"""Which islands become rigid, and that the choice depends on nothing else."""

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes import speed


def rigid_steps(world, steps):
    count = 0
    for _ in range(steps):
        world.step()
        count += world.stats.rigid_islands > 0
    return count


def crush(lab, x=0, density=1000):
    return [lab.box(x, 0.5), lab.box(x + 0.1, 3, density=density)]


def hang(world, count, x=0):
    last = world.spawn(ep.Transform((x, 2000)))
    for index in range(count):
        collider = ep.Collider(ep.Box(0.2, 1), density=1000 if index == count - 1 else 1)
        link = world.spawn(ep.Transform((x, 1999.5 - index)), ep.RigidBody(), collider)
        world.spawn(ep.RevoluteJoint(last, link, (x, 2000 - index)))
        last = link
    return last


@pytest.mark.parametrize("base", [2, 5, 10, 15])
def test_a_resting_pyramid_stays_soft(base):
    speed.pyramid(rig := EcsphysRig(), base)
    assert rigid_steps(rig.world, 200) == 0


@pytest.mark.parametrize("height", [0.5, 3, 10])
@pytest.mark.parametrize("shove", [0, 4])
def test_a_falling_ragdoll_stays_soft(lab, height, shove):
    doll = ep.spawn_ragdoll(lab.world, (0, height))
    doll.parts["torso"][ep.RigidBody].velocity = shove, 0
    assert rigid_steps(lab.world, 300) == 0


def test_only_the_strained_island_is_shown_as_rigid(make_lab):
    lab = make_lab(sleep=False)
    crush(lab)
    lab.box(10, 0.5)
    lab.world.step(90)
    view = lab.world.debug_view()
    assert (lab.world.stats.rigid_islands, lab.world.stats.islands) == (1, 2)
    assert np.array_equal(view.body_rigid, view.body_centers[:, 0] < 5)


def test_an_island_goes_soft_again_with_no_pop(make_lab):
    lab = make_lab(sleep=False)
    heavy = crush(lab)[1]
    lab.world.step(90)
    heavy[ep.Collider].density = 1
    for _ in range(90):
        lab.world.step()
        assert abs(heavy[ep.Transform].position.y - 1.5) < 0.005
        assert heavy[ep.RigidBody].velocity.length < 0.05
    assert lab.world.stats.rigid_islands == 0


def test_a_load_that_grows_is_taken_up_with_no_pop(make_lab):
    lab = make_lab(sleep=False)
    top = crush(lab, density=1)[1]
    lab.world.step(120)
    for step in range(200):
        top[ep.Collider].density = 1.04**step
        lab.world.step()
        assert abs(top[ep.Transform].position.y - 1.5) < 0.0075
        assert top[ep.RigidBody].velocity.length < 0.05
    assert lab.world.stats.rigid_islands == 1


def test_a_rigid_island_sleeps_and_wakes_without_sinking(lab):
    heavy = crush(lab)[1]
    lab.settle()
    assert lab.world.stats.rigid_islands == 0
    heavy[ep.RigidBody].velocity = 0, -0.1
    lab.world.step(10)
    assert heavy[ep.Transform].position.y > 1.498


@pytest.mark.parametrize(("base", "rigid"), [(16, True), (17, True), (18, False)])
def test_the_limit_on_bodies_in_contact(base, rigid):
    speed.pyramid(rig := EcsphysRig(), base)
    rig.world.settings.rigid = "always"
    rig.step(5)
    assert rig.world.stats.rigid_islands == rigid


@pytest.mark.parametrize(("links", "rigid"), [(1000, True), (1200, True), (1201, False)])
def test_the_limit_on_links_in_a_chain(links, rigid):
    world = ep.World((0, -10))
    load = hang(world, links)
    world.step(30)
    assert world.stats.rigid_islands == rigid
    assert (abs(load[ep.Transform].position.y - (2000.5 - links)) < 0.1) == rigid


def test_off_is_off(make_lab):
    crush(lab := make_lab(rigid="off"))
    assert rigid_steps(lab.world, 90) == 0


def test_a_bad_mode_is_named():
    with pytest.raises(ep.EcsphysError, match="always"):
        ep.Settings(rigid="allways")


def yard(make_lab, crowd, **settings):
    """A crushed box and a chain, with other islands before and after them if there is a crowd."""
    lab = make_lab(sleep=False, **settings)
    for x in range(5, 5 + 3 * crowd, 3):
        crush(lab, -x, 10**x % 997 + 1)
    own = [*crush(lab), hang(lab.world, 12)]
    own[-1][ep.RigidBody].velocity = 6, 0
    for x in range(5, 5 + 3 * crowd, 3):
        hang(lab.world, x // 3, x + 20)
    return lab.world, lab.world.group(own)


def test_other_islands_and_threads_change_no_bit(make_lab):
    runs = [yard(make_lab, 0), yard(make_lab, 25), yard(make_lab, 25, threads=2)]
    for world, _ in runs:
        world.step(120)
        assert world.stats.rigid_islands >= 2
    assert len({own.poses.tobytes() for _, own in runs}) == 1
    assert runs[1][0].state_hash() == runs[2][0].state_hash()


@pytest.mark.parametrize("moment", [1, 33, 34, 35, 70])
def test_a_save_goes_on_bit_for_bit(make_lab, tmp_path, moment):
    world, _ = yard(make_lab, 3)
    world.step(moment)
    world.save(tmp_path / "slot")
    loaded = ep.World.load(tmp_path / "slot")
    for each in (world, loaded):
        each.step(60)
    assert loaded.state_hash() == world.state_hash()
