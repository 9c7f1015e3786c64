"""The game's scenes: title, drive, pause, win and lose."""

import math
from typing import Any

import ecsphys as ep
from ecsphys_games.buggy import course
from ecsphys_games.buggy.art import INK
from ecsphys_games.buggy.race import Race

SHADE, YELLOW = "#2e160f90", "#ffd23f"
KEYS = "Right: go      Left: brake      Up, Down: lean      R: restart      Esc: pause      M: mute"


def title(scene: ep.Scene) -> None:
    game = scene.game
    Race(scene)
    game.audio.music("theme", 0.3)
    _listen_for_mute(scene)

    @scene.hud
    def logo(canvas: ep.Canvas) -> None:
        y = 600 + 5 * math.sin(2 * scene.time)
        for drop, color in ((8, INK), (0, YELLOW)):
            canvas.text(
                "Canyon Buggy", (640, y - drop), size=120, color=color, outline=INK, bold=True
            )
        canvas.text("One kilometre, four gorges, not much fuel", (640, 500), outline=INK, bold=True)
        canvas.text(KEYS, (640, 30), size=20, outline=INK, bold=True)

    scene.menu("", {"Drive": lambda: game.switch(drive), "Quit": game.quit}, position=(860, 350))


def drive(scene: ep.Scene) -> Race:
    game, race = scene.game, Race(scene)
    scene.on_press("pause")(lambda: game.push(pause))
    scene.on_press("restart")(game.restart)
    _listen_for_mute(scene)
    scene.hud(lambda canvas: _dashboard(canvas, race))

    async def play() -> None:
        if (trouble := await race.play()) is None:
            game.push(win, race)
        else:
            game.push(lose, race, trouble)

    scene.start(play())
    return race


def pause(scene: ep.Scene) -> None:
    scene.on_press("pause")(scene.game.pop)
    _dialog(scene, "Paused", "", {"Resume": scene.game.pop, "Restart": scene.game.restart})


def win(scene: ep.Scene, race: Race) -> None:
    scene.game.won = True
    scene.game.audio.play("win")
    subtitle = f"{_clock(race.seconds)} with {race.coins} coins"
    _dialog(scene, "You made it!", subtitle, {"Drive again": scene.game.restart})


def lose(scene: ep.Scene, race: Race, trouble: str) -> None:
    scene.game.audio.play("lose")
    subtitle = f"{max(race.distance, 0):.0f} of {course.LENGTH:,} metres"
    _dialog(scene, trouble, subtitle, {"Try again": scene.game.restart})


def _dialog(scene: ep.Scene, heading: str, subtitle: str, buttons: dict[str, Any]) -> None:
    scene.background = "#2e160f60"
    scene.on_press("restart")(scene.game.restart)
    _listen_for_mute(scene)
    buttons["Title"] = lambda: scene.game.switch(title)
    scene.menu(heading, buttons, subtitle=subtitle)


def _listen_for_mute(scene: ep.Scene) -> None:
    @scene.on_press("mute")
    def mute() -> None:
        scene.game.audio.muted = not scene.game.audio.muted


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _dashboard(canvas: ep.Canvas, race: Race) -> None:
    for left, right in ((20, 290), (310, 970), (990, 1260)):
        canvas.rect((left, 644), (right, 700), SHADE, radius=18)
    low = race.fuel < 0.25
    canvas.image("fuel", (52, 672), 42 + 6 * low * math.sin(12 * race.scene.time))
    canvas.rect((82, 662), (272, 682), SHADE, radius=10)
    canvas.rect((82, 662), (82 + 190 * race.fuel, 682), "#f4523f" if low else "#7fd650", radius=10)

    def along(x: float) -> tuple[float, float]:
        return 345 + 580 * min(max(x / course.LENGTH, 0), 1), 672

    canvas.line(along(0), along(course.LENGTH), "#ffffff50", width=8)
    canvas.line(along(0), along(race.distance), YELLOW, width=8)
    canvas.circles([along(gorge.start) for gorge in course.GORGES], 7, INK)
    canvas.circles([along(x) for x in course.FUEL_CANS], 6, "#f4523f")
    canvas.image("finish", (938, 676), 40)
    canvas.image("helmet", along(race.distance), 36)

    canvas.image("coin", (1022, 672), 34)
    canvas.text(race.coins, (1048, 672), size=30, anchor="left", bold=True)
    canvas.text(_clock(race.seconds), (1146, 672), size=30, anchor="left", bold=True)
    speed = f"{3.6 * abs(race.buggy.speed):.0f}"
    canvas.text(speed, (1180, 52), size=60, anchor="right", outline=INK, bold=True)
    canvas.text("km/h", (1190, 42), size=24, anchor="left", outline=INK, bold=True)
    if race.distance < 20:
        canvas.text("Hold Right to go. Up and Down lean.", (640, 50), outline=INK, bold=True)
