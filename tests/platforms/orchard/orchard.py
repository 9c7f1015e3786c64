"""A game with one of everything that shipping must bring along."""

import json
import os
import sqlite3
import ssl

import weather
from iniconfig import IniConfig

import ecsphys as ep
from ecsphys.compiled import compiled


def how_it_runs(function):
    """Compiled ints have 64 bits."""
    return "Python" if function(1 << 62) > 0 else "native"


@compiled
def doubled(number: int) -> int:
    return number << 1


@ep.script
async def ripen(scene):
    await ep.wait.seconds(0.5)
    if os.environ.get("ORCHARD_CRASH"):
        raise RuntimeError("A worm!")
    factor = 2 + 4 * (os.environ.get("HOME") == os.environ.get("PATH"))

    @compiled
    def late(number: int) -> int:
        return number * factor

    print(f"defined early: {how_it_runs(doubled)}; defined late: {how_it_runs(late)}")
    scene.game.won = True


def level(scene):
    world = scene.create_world(plugins=["fields"])
    name = json.loads(scene.game.assets.path("apple.json").read_text("utf-8"))["name"]
    assert name == "Äpfel" and weather.gust(1.0) == ep.maths.sin(1.0)
    assert IniConfig("", "[tree]").sections
    assert ssl.OPENSSL_VERSION and sqlite3.complete_statement("select 1;")
    world.spawn(ep.Transform((0, 2)), ep.RigidBody(), ep.Collider(ep.Circle(0.3)))
    scene.hud(lambda canvas: canvas.text(name, (99, 99)))
    scene.start(ripen(scene))


async def autoplay(game):
    await ep.wait.until(lambda: game.won)


def create():
    return ep.Game(level, title="Orchard", autoplay=autoplay)


if __name__ == "__main__":
    with ep.Playtest(create()) as play:
        assert play.autoplay() and "Äpfel" in play.texts
