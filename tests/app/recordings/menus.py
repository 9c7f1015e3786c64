"""Menus of many shapes, worked at random, and what release 1 made of that.

`python tests/app/recordings/menus.py`, with release 1 installed, wrote `menus-1.json` and
`menus-1-presses.json`. Leave the game as it is.
"""

import json
import random
from pathlib import Path

import ecsphys as ep

HERE = Path(__file__).parent
SIZE = (960, 540)
TICKS = 100
# Buttons, title, subtitle and position. Some run off the screen.
MENUS = [
    (1, "", "", None),
    (3, "Paused", "", None),
    (4, "You win!", "Two\nlines", (300, 250)),
    (2, "", "A subtitle alone", (700, 60)),
    (9, "Levels", "", None),
    (12, "More levels", "Too many", None),
]


def screen(scene, number, presses):
    count, title, subtitle, position = MENUS[number]

    def note(index):
        return lambda: presses.append([scene.input.tick, number, index])

    buttons = {f"Button {index}": note(index) for index in range(count)}
    scene.menu(title, buttons, subtitle=subtitle, position=position)
    if number == 1:
        scene.menu("", {"Beside": note(-1)}, position=(120, 100))
    scene.on_press("n")(lambda: scene.game.switch(screen, (number + 1) % len(MENUS), presses))
    return presses


def create():
    actions = {"confirm": ["x", "pad_a"]}
    return ep.Game(lambda scene: screen(scene, 0, []), title="Menus", size=SIZE, actions=actions)


def record():
    chance = random.Random(5)
    keys = ["w", "s", "up", "down", "down", "x", "x", "pad_a", "enter", "tab", "left", "stick_up"]
    with ep.Playtest(create()) as play:
        for _, _, _, position in MENUS:
            x, y = position or (SIZE[0] / 2, SIZE[1] / 2)
            start = play.game.input.tick
            play.hold("down", seconds=0.6)
            while play.game.input.tick < start + 36 + TICKS:
                point = x + chance.randint(-125, 125), min(max(chance.gauss(y, 90) // 1, 0), 540)
                if (luck := chance.random()) < 0.5:
                    play.click(point)
                elif luck < 0.6:
                    play.game.input.move_mouse(point)
                    play.game.input.turn_wheel(-2)
                else:
                    play.hold(*chance.sample(keys, 2), seconds=0)
            play.tap("n")
        play.recording.save(HERE / "menus-1.json")
        (HERE / "menus-1-presses.json").write_text(json.dumps(play.scene.state), "utf-8")


if __name__ == "__main__":
    record()
