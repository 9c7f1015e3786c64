"""A game that notes every kind of input that version 2 of the recordings added.

`python tests/app/recordings/lobby.py` wrote `version-2.json`. That file must always replay, so
leave it and the game as they are.
"""

from pathlib import Path

import ecsphys as ep
from ecsphys.gameplay.input import Change, feed

FILE = Path(__file__).with_name("version-2.json")


def lobby(scene):
    seen, keys = [], scene.input

    @scene.system
    def note(scene, dt):
        seen.extend((keys.tick, "joined", each.number, each.pad) for each in keys.arrivals)
        seen.extend((keys.tick, "left", each.number) for each in keys.departures)
        seen.extend(
            (keys.tick, "fire", each.number) for each in keys.players if each.pressed("fire")
        )
        seen.extend((keys.tick, name) for name in ("z", "w", "place_w") if keys.pressed(name))
        if keys.text:
            seen.append((keys.tick, "typed", keys.text))
        if any(aim := keys.players[1].stick("aim")):
            seen.append((keys.tick, "aim", *aim))

    return seen


def create():
    return ep.Game(lobby, title="Lobby", actions={"fire": ["space", "pad_rt"]}, players=3)


def record():
    game = create()
    game.preferences["name"], game.audio.music_volume = "Zoë", 0.25
    game.input.players[0].rebind("fire", "place_f")
    with ep.Playtest(game) as play:
        feed(game.input, [Change("z+place_w", 1.0), Change("z+place_w", 0.0)])
        play.run(2 / 60)  # ticks 1 and 2
        play.tap("f")  # 3 and 4
        play.tap("pad_rt", pad=2)  # 5 and 6
        game.input.press("aim_up", 0.25, pad=2)
        game.input.type_text("Жé")
        play.run(0)  # 7
        game.input.disconnect(2)
        game.input.players[2].tap("fire")
        play.run(3 / 60)  # 8 to 10
        play.recording.save(FILE)


if __name__ == "__main__":
    record()
