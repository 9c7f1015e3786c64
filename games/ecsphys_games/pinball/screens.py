"""The game's scenes: title, table, pause, win and lose."""

from typing import Any

import ecsphys as ep
from ecsphys_games.pinball.art import CYAN, GOLD, GREEN, PINK
from ecsphys_games.pinball.rules import BALLS, GOAL, Rules

SHADE, PANEL, EDGE, DIM = "#07051ab0", "#0d0a2bd8", "#4a3a9c", "#a79fe0"
CONTROLS = {
    "Left, Right": "flippers",
    "Hold Space": "plunger",
    "Up": "nudge",
    "Esc, M": "pause, mute",
}


def title(scene: ep.Scene) -> None:
    game, rules = scene.game, Rules(scene)
    game.audio.music("theme", 0.3)
    _frame(scene)
    scene.hud(lambda canvas: _missions(canvas, rules))

    @scene.system
    def show_off(scene: ep.Scene, dt: float) -> None:
        if not rules.in_play:
            scene.start(rules.eject(1))

    @scene.hud
    def pitch(canvas: ep.Canvas) -> None:
        canvas.text(f"Score {GOAL:,} with {BALLS} balls", (205, 470), size=24)
        canvas.text("to set off the supernova", (205, 436), size=24)

    buttons = {"Play": lambda: game.switch(table), "Quit": game.quit}
    scene.menu("", buttons, position=(205, 250), accent=CYAN)


def table(scene: ep.Scene) -> Rules:
    game, rules = scene.game, Rules(scene)
    scene.on_press("pause")(lambda: game.push(pause))
    _frame(scene)
    scene.hud(lambda canvas: _scoreboard(canvas, rules))
    scene.hud(lambda canvas: _missions(canvas, rules))

    async def play() -> None:
        game.push(win if await rules.play() else lose, rules)

    scene.start(play())
    return rules


def pause(scene: ep.Scene) -> None:
    game = scene.game
    scene.on_press("pause")(game.pop)
    _dialog(scene, "Paused", "", {"Resume": game.pop, "Restart": game.restart})


def win(scene: ep.Scene, rules: Rules) -> None:
    scene.game.won = True
    scene.game.audio.play("fanfare")
    subtitle = f"{rules.score:,} points on ball {rules.ball_number}"
    _dialog(scene, "You win!", subtitle, {"Play again": scene.game.restart})


def lose(scene: ep.Scene, rules: Rules) -> None:
    subtitle = f"{rules.score:,} of {GOAL:,} points"
    _dialog(scene, "Game over", subtitle, {"Try again": scene.game.restart})


def _dialog(scene: ep.Scene, heading: str, subtitle: str, buttons: dict[str, Any]) -> None:
    scene.background = SHADE
    buttons["Title"] = lambda: scene.game.switch(title)
    scene.menu(heading, buttons, subtitle=subtitle, accent=CYAN)


def _frame(scene: ep.Scene) -> None:
    """The logo and the keys, on either side of the table."""

    @scene.on_press("mute")
    def mute() -> None:
        scene.game.audio.muted = not scene.game.audio.muted

    @scene.hud
    def draw(canvas: ep.Canvas) -> None:
        canvas.image("logo", (205, 600), 190)
        _panel(canvas, (900, 40), (1250, 230), "CONTROLS")
        for index, (keys, action) in enumerate(CONTROLS.items()):
            canvas.text(keys, (924, 168 - 32 * index), size=20, anchor="left", bold=True)
            canvas.text(action, (1226, 168 - 32 * index), size=20, color=DIM, anchor="right")


def _panel(canvas: ep.Canvas, low: tuple[int, int], high: tuple[int, int], heading: str) -> None:
    canvas.rect(low, high, PANEL, radius=16, outline=EDGE)
    canvas.text(heading, (low[0] + 24, high[1] - 26), size=16, color=CYAN, anchor="left", bold=True)


def _scoreboard(canvas: ep.Canvas, rules: Rules) -> None:
    _panel(canvas, (30, 300), (380, 490), "SCORE")
    canvas.text(f"{rules.score:,}", (356, 412), size=66, color=GOLD, anchor="right", bold=True)
    canvas.rect((54, 344), (356, 362), "#241c5c", radius=9)
    canvas.rect((54, 344), (72 + 284 * min(rules.score / GOAL, 1), 362), PINK, radius=9)
    canvas.text(f"Supernova at {GOAL:,}", (205, 324), size=17, color=DIM)

    _panel(canvas, (30, 190), (380, 280), "BALLS")
    for index in range(BALLS):
        left = index <= BALLS - rules.ball_number
        canvas.image("ball", (70 + 42 * index, 218), 32, opacity=1 if left else 0.15)
    factor = rules.multiplier * (2 if rules.in_play > 1 else 1)
    canvas.text(f"x{factor}", (356, 232), size=48, color=PINK, anchor="right", bold=True)

    canvas.rect((30, 40), (380, 170), PANEL, radius=16, outline=EDGE)
    age = rules.scene.time - rules.news_time
    if age < 2.5:
        color = "white" if age < 1 and age % 0.2 < 0.1 else GOLD
        canvas.text(rules.news, (205, 105), size=34, color=color, bold=True)
    elif rules.machine.waiting:
        canvas.text("Hold Space, then let go", (205, 105), size=24)
    else:
        hint = "Shoot the wormhole" if rules.wormhole_open else "Drop the gold targets"
        canvas.text(hint, (205, 105), size=24, color=DIM)


def _missions(canvas: ep.Canvas, rules: Rules) -> None:
    _panel(canvas, (900, 250), (1250, 680), "MISSIONS")
    multiball = rules.in_play if rules.in_play > 1 else 0
    missions = (
        ("Drop the targets", "opens the wormhole", rules.targets_down, len(rules.targets), GOLD),
        ("Enter the wormhole", "multiball scores double", multiball, 3, CYAN),
        ("Light the top lanes", "raises the multiplier", sum(rules.lanes), 3, GREEN),
    )
    for index, (task, reward, done, steps, color) in enumerate(missions):
        y = 606 - 124 * index
        canvas.text(task, (924, y), size=26, anchor="left", bold=True)
        canvas.text(reward, (924, y - 30), size=19, color=DIM, anchor="left")
        pips = [(936 + 34 * step, y - 66) for step in range(steps)]
        canvas.circles(pips, 11, "#241c5c")
        canvas.circles(pips[:done], 11, color)
