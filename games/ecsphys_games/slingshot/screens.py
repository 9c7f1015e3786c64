"""The game's scenes: title, level, pause, win and lose."""

import math

import ecsphys as ep
from ecsphys_games.slingshot.levels import levels
from ecsphys_games.slingshot.siege import Siege

INK = "#2b1b2e"
SHADE = "#10142870"


def title(scene: ep.Scene) -> None:
    game = scene.game
    Siege(scene, levels()[0])
    game.audio.music("theme", 0.35)
    _listen_for_mute(scene)

    @scene.hud
    def logo(canvas: ep.Canvas) -> None:
        y = 575 + 6 * math.sin(2 * scene.time)
        for drop, color in ((8, INK), (0, "#ffcf3f")):
            canvas.text("Slingshot", (640, y - drop), size=140, color=color, outline=INK, bold=True)
        canvas.text("Bring the towers down on the grumps", (640, 465), outline=INK, bold=True)
        canvas.text("Mouse: aim      R: restart      Esc: pause      M: mute", (640, 30), size=20)

    scene.menu("", {"Play": lambda: game.switch(level, 0), "Quit": game.quit}, position=(590, 290))


def level(scene: ep.Scene, number: int, banked: int = 0) -> Siege:
    """`banked` is the score of the levels before."""
    game, siege = scene.game, Siege(scene, levels()[number])
    scene.on_press("pause")(lambda: game.push(pause))
    scene.on_press("restart")(game.restart)
    _listen_for_mute(scene)

    async def play() -> None:
        if await siege.play():
            game.push(win, siege, number, banked)
        else:
            game.push(lose, scene.world.count("grump"))

    scene.start(play())

    @scene.hud
    def hud(canvas: ep.Canvas) -> None:
        canvas.rect((20, 636), (340, 700), SHADE, radius=18)
        canvas.rect((1000, 636), (1260, 700), SHADE, radius=18)
        canvas.image("grump calm", (284, 667), 46)
        canvas.image("star", (1036, 669), 42, tint="#ffd84d")
        canvas.text(f"LEVEL {number + 1} OF {len(levels())}", (38, 683), size=14, anchor="left")
        canvas.text(siege.level.name, (38, 658), size=28, anchor="left", bold=True)
        canvas.text(scene.world.count("grump"), (318, 667), size=28, bold=True)
        canvas.text(f"{banked + siege.score:,}", (1242, 668), size=38, anchor="right", bold=True)
        if not siege.fired:
            canvas.text(siege.level.hint, (640, 32), size=26, outline=INK, bold=True)

    return siege


def pause(scene: ep.Scene) -> None:
    game = scene.game
    scene.background = SHADE
    scene.on_press("pause")(game.pop)
    _listen_for_mute(scene)
    buttons = {"Resume": game.pop, "Restart": game.restart, "Title": lambda: game.switch(title)}
    scene.menu("Paused", buttons)


def win(scene: ep.Scene, siege: Siege, number: int, banked: int) -> None:
    game, total = scene.game, banked + siege.score
    scene.background = SHADE
    scene.on_press("restart")(game.restart)
    game.audio.play("win")
    if number + 1 < len(levels()):
        heading = "Level cleared!"
        buttons = {"Next level": lambda: game.switch(level, number + 1, total)}
    else:
        game.won = True
        heading, buttons = "You win!", {"Title": lambda: game.switch(title)}
    subtitle = f"{siege.score:,} points here, {total:,} in all"
    scene.menu(heading, {**buttons, "Replay": game.restart}, subtitle=subtitle, position=(640, 310))
    for color in ("#ffd84d", "#f4523f", "#7fd650", "#62c7f5"):
        confetti = ep.Particles(
            color=color, speed=(4, 14), gravity=(0, -6), drag=1.2, life=(1.5, 3), size=0.18
        )
        scene.burst(confetti, scene.camera.to_world((640, 540)), 50)

    @scene.hud
    def stars(canvas: ep.Canvas) -> None:
        for index in range(3):
            place, angle = (520 + 120 * index, 560 if index == 1 else 535), 0.2 * (1 - index)
            canvas.image("star", place, 110, angle=angle, tint="#3a4568")
            grown = min((scene.time - 0.25 * index) * 5, 1)
            if index < siege.stars and grown > 0:
                canvas.image("star", place, 120 * grown, angle=angle, tint="#ffd84d")


def lose(scene: ep.Scene, grumps: int) -> None:
    game = scene.game
    scene.background = SHADE
    scene.on_press("restart")(game.restart)
    game.audio.play("lose")
    scene.menu(
        "Out of shots",
        {"Try again": game.restart, "Title": lambda: game.switch(title)},
        subtitle="One grump is still grinning." if grumps == 1 else f"{grumps} grumps are left.",
    )


def _listen_for_mute(scene: ep.Scene) -> None:
    @scene.on_press("mute")
    def mute() -> None:
        scene.game.audio.muted = not scene.game.audio.muted
