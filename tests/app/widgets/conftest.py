import pytest

import ecsphys as ep
from ecsphys import ui


@pytest.fixture
def show():
    """Starts a playtest whose scene's state is a panel of these widgets."""
    plays = []

    def show(*widgets, size=(1280, 720), players=0, **options):
        game = ep.Game(
            lambda scene: ui.Panel(scene, *widgets, **options), size=size, players=players
        )
        plays.append(ep.Playtest(game))
        return plays[-1]

    yield show
    for play in plays:
        play.close()
