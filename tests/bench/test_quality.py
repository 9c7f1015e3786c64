"""The quality table's figures, at default settings. Each limit is the project's stated one."""

import pytest

from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes import quality_contacts
from ecsphys.bench.scenes.quality import QUALITY
from ecsphys.geometry.shapes import Box, Circle

LARGEST = {
    "column": (20, 320),
    "column-8": (20, 80),
    "pyramid": (5, 35),
    "heavy": (50,),
    "heavier-16": (35,),
    "bin": (4.5,),
    "wall": (0,),
    "plank": (0,),
    "plate": (0,),
    "plate-all": (0,),
    "corner-30": (0,),
    "corner-10": (0,),
    "corner-1": (0,),
    "seams": (0,),
    "chain": (0,),
    "bounce": (0.5,),
    "bounce-20": (1,),
    "creep": (0.1,),
    "slide": (1,),
    "roll": (1,),
    "rest": (0.1,),
    "momentum": (1e-5,),
}


# A plank that strikes end-on at 1,000 m/s is spun up to the limit.
@pytest.mark.filterwarnings("ignore:.*speed limit")
@pytest.mark.parametrize("name", LARGEST)
def test_figure_is_within_its_limit(name):
    figures = QUALITY[name].measure(EcsphysRig)
    assert all(abs(got) <= limit for got, limit in zip(figures, LARGEST[name], strict=True)), (
        figures
    )


def test_sensor_sees_every_ball_that_crosses_it():
    assert QUALITY["sensor"].measure(EcsphysRig) == (100,)


def test_elastic_balls_stay_in_their_box_and_keep_their_energy():
    escaped, energy = QUALITY["closed-box"].measure(EcsphysRig)
    assert escaped == 0
    assert 90 <= energy <= 100.1


@pytest.mark.parametrize("name", ["cradle", "cradle-touching"])
def test_cradle_passes_on_all_its_speed(name):
    assert QUALITY[name].measure(EcsphysRig) == pytest.approx((5,), abs=0.01)


@pytest.mark.parametrize("narrowphase", ["sat", "gjk"])
@pytest.mark.parametrize("chain", [False, True])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(1, 1, radius=0.1), Box(3, 1)], ids=repr)
def test_other_shapes_cross_seams_too(shape, chain, narrowphase):
    rig = EcsphysRig(narrowphase=narrowphase)
    assert quality_contacts.seams(rig, chain, shape)() == (0,)
