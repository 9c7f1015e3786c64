import pytest

import ecsphys as ep


@pytest.fixture
def scene():
    """The scene of a running game, with nothing in it."""
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        yield play.scene
