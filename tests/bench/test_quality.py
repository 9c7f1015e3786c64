"""The quality table's figures, at default settings. Each limit is the project's stated one."""

import pytest

from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes import quality_contacts
from ecsphys.bench.scenes.quality import QUALITY
from ecsphys.geometry.shapes import Box, Circle


def within(limit, of=0):
    return of - limit, of + limit


NONE = within(0)
NO_GAIN = (0, 1)
# The least and the most that each figure of each row may be.
LIMITS = {
    "column": [within(20), within(3)],
    "column-8": [within(20), within(3)],
    "pyramid": [within(5), within(35)],
    "heavy": [within(2)],
    "heavier": [within(2)],
    "heavier-16": [within(2)],
    "load": [within(2), NO_GAIN],
    "load-pyramid": [within(2), NO_GAIN],
    "drop": [within(20), NO_GAIN],
    "drop-pyramid": [within(20), NO_GAIN],
    "bin": [(0, 4.5)],
    # Up to 1.2 times pyb2d3's seconds, which are 3.7, 4.2, 4.5, 5.0 and over 30.
    "pit-50": [NONE, (0, 4.44)],
    "pit": [NONE, (0, 5.04)],
    "pit-1000": [NONE, (0, 5.4)],
    "pit-mixed": [NONE, (0, 6)],
    "pit-mixed-1000": [NONE, (0, 30)],
    "cards": [(0, 60)],
    "wall": [NONE],
    "plank": [NONE],
    "plate": [NONE],
    "plate-all": [NONE],
    "sensor": [(100, 100)],
    "corner-30": [NONE],
    "corner-10": [NONE],
    "corner-1": [NONE],
    "closed-box": [NONE, (90, 100.1)],
    "seams": [NONE],
    "chain": [NONE],
    "bounce": [within(0.5)],
    "bounce-20": [within(1)],
    "creep": [within(0.1)],
    "slide": [within(1)],
    "roll": [within(1)],
    "rest": [within(0.1)],
    "momentum": [within(1e-5)],
    "cradle": [within(0.01, of=5)],
    "cradle-touching": [within(0.01, of=5)],
    "pendulum": [within(0.5), within(1)],
    "spring": [within(1), (95, 100.1)],
    "links": [(0, 5), NO_GAIN],
    "links-100": [(0, 5), NO_GAIN],
    "bridge": [(0, 5), NO_GAIN],
    "cantilever": [(0, 10), NO_GAIN],
    "welds": [(0, 0.1), NO_GAIN],
    "welds-hub": [(0, 5), NO_GAIN],
}


def test_every_row_has_its_limits():
    assert LIMITS.keys() == QUALITY.keys()


# A plank that strikes end-on at 1,000 m/s is spun up to the limit.
@pytest.mark.filterwarnings("ignore:.*speed limit")
@pytest.mark.parametrize("name", LIMITS)
def test_figures_are_within_their_limits(name):
    figures = QUALITY[name].measure(EcsphysRig)
    for figure, (least, most) in zip(figures, LIMITS[name], strict=True):
        assert least <= figure <= most


def test_box_that_the_soft_step_crushes_stays_above_ground_and_nothing_gains_energy():
    row = QUALITY["heavier"]
    rig = EcsphysRig(row.options)
    rig.world.settings.rigid = "off"
    row.build(rig)
    boxes = rig.world.bodies

    def energy():
        # A unit square's moment of inertia is a sixth of its mass.
        kinetic = (boxes.velocities**2).sum(axis=1) / 2 + boxes.angular_velocities**2 / 12
        return boxes.masses @ (kinetic + 10 * boxes.positions[:, 1])

    least = energy()
    for _ in range(quality_contacts.STEPS):
        rig.step()
        # Contacts are springs, and may give back what lifts the load by the slop.
        assert energy() <= least + 10 * boxes.masses.sum() * rig.world.settings.slop
        least = min(least, energy())
        # Neither is pressed a sixth of its height into the ground.
        assert boxes.positions[:, 1].min() > 0.5 - 1 / 6
    assert abs(boxes.velocities).max() < 0.01


@pytest.mark.parametrize("narrowphase", ["sat", "gjk"])
@pytest.mark.parametrize("chain", [False, True])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(1, 1, radius=0.1), Box(3, 1)], ids=repr)
def test_other_shapes_cross_seams_too(shape, chain, narrowphase):
    rig = EcsphysRig(narrowphase=narrowphase)
    assert quality_contacts.seams(rig, chain, shape)() == (0,)
