"""Piles come to rest, and what is balanced stays so."""

import pytest

from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality_rest import house_of_cards, pit


@pytest.mark.parametrize("substeps", [1, 2, 3, 4, 8])
def test_a_pit_of_balls_falls_asleep_at_any_number_of_sub_steps(substeps):
    (seconds,) = pit(EcsphysRig(Options(sleep=True, substeps=substeps)), seed=substeps)()
    assert seconds < 10


@pytest.mark.parametrize("storeys", [3, 4, 5])
@pytest.mark.parametrize("substeps", [4, 8])
def test_a_house_of_cards_stands(substeps, storeys):
    # The cards begin a few millimetres apart, and settle by about that much in each storey.
    assert house_of_cards(EcsphysRig(Options(substeps=substeps)), storeys)()[0] < 12 * storeys
