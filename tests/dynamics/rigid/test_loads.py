"""The quality table's limits, over other sizes, masses and layouts than its own."""

import pytest

from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes import quality_loads as scenes

densities = pytest.mark.parametrize("density", [100, 3000, 10_000])


def holds(scene, millimetres, *arguments):
    length, energy_gained = scene(EcsphysRig(), *arguments)()
    return abs(length) <= millimetres and energy_gained <= 1


@densities
@pytest.mark.parametrize(("base", "size"), [(1, 0.2), (1, 4), (3, 0.5), (7, 2)])
def test_a_load_rests_and_lands_without_crushing(density, base, size):
    assert holds(scenes.resting_load, 2, density, base, size)
    assert holds(scenes.dropped_load, 20, density, base, size)


@densities
@pytest.mark.parametrize(("count", "length"), [(3, 1), (12, 0.25), (40, 0.5), (25, 2)])
def test_a_chain_stays_closed_under_its_load(density, count, length):
    assert holds(scenes.heavy_chain, 5, density, count, length)


@densities
@pytest.mark.parametrize(("count", "slope"), [(8, 0.5), (14, 0.15), (35, 0.3)])
def test_a_bridge_holds(density, count, slope):
    assert holds(scenes.bridge, 5, density, count, slope)


@pytest.mark.parametrize(("count", "length"), [(3, 2), (10, 0.3), (25, 1)])
def test_a_welded_beam_stays_level(count, length):
    assert holds(scenes.cantilever, 10, count, length)


@pytest.mark.parametrize("count", [2, 60, 150])
@pytest.mark.parametrize("seed", range(3))
def test_redundant_welds_are_still(seed, count):
    assert holds(scenes.redundant_welds, 0.1, seed, count)


@pytest.mark.parametrize("count", [4, 6, 20, 100])
@pytest.mark.parametrize(("radius", "spin"), [(1.5, 2), (3, 0.5), (6, 1)])
def test_a_turning_hub_does_not_shake_itself_apart(count, radius, spin):
    strayed, gained = scenes.welded_hub(EcsphysRig(Options(gravity=(0, 0))), count, radius, spin)()
    assert strayed < 5 and gained < 1
