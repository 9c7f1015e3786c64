"""Piles come to rest, and what is balanced stays so."""

import pytest

from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality_rest import house_of_cards, pit


@pytest.mark.parametrize("substeps", [1, 2, 3, 4, 8])
def test_a_pit_of_balls_falls_asleep_at_any_number_of_sub_steps(substeps):
    (seconds,) = pit(EcsphysRig(Options(sleep=True, substeps=substeps)), seed=substeps)()
    assert seconds < 10


@pytest.mark.parametrize(("storeys", "height"), [(3, 0.4), (4, 0.3), (5, 0.33), (5, 0.4), (5, 0.7)])
@pytest.mark.parametrize("substeps", [4, 8])
def test_a_house_of_cards_stands(substeps, storeys, height):
    # The cards begin about 3% of their height apart, and settle by that much in each storey.
    (moved,) = house_of_cards(EcsphysRig(Options(substeps=substeps)), storeys, height)()
    assert moved < 30 * height * storeys
