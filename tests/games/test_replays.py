"""An autoplay only presses keys, so its recording plays the same game without it."""

from importlib import import_module
from pkgutil import iter_modules

import pytest

import ecsphys as ep
import ecsphys_games
from ecsphys.app.session import Session

GAMES = [each.name for each in iter_modules(ecsphys_games.__path__) if each.ispkg]


@pytest.mark.parametrize("name", GAMES)
def test_an_autoplay_leaves_the_games_dice_alone(name):
    create = import_module(f"ecsphys_games.{name}").create
    with Session(create(), isolated=True, record=True) as session:
        session.start_autoplay()
        for _ in range(480):
            session.tick()
        recording, dice = session.recording, session.game.random.getstate()
    with ep.Playtest(create(), replay=recording) as play:
        assert play.game.random.getstate() == dice
        assert play.recording.state_hash == recording.state_hash
