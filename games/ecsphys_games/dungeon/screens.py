"""The scenes: title, options, dungeon, pause, win and lose."""

import math
from collections.abc import Callable
from random import Random

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.dungeon import creatures, foes, halls, hud, story, things
from ecsphys_games.dungeon.creatures import INK
from ecsphys_games.dungeon.rules import Rules
from ecsphys_games.dungeon.things import Hero, place, save_file

BINDINGS = ("up", "down", "left", "right", "fire", "dash", "talk")


def title(scene: ep.Scene, trouble: str = "") -> None:
    game = scene.game
    halls.build(scene, Random(3))
    halls.set_stage(scene)
    candle = min((e for (e,) in scene.world.query("wick")), key=int)
    scene.camera.height, scene.camera.position = 8.2, place(candle) + ep.Vec2(2.2, 1.7)
    scene.ambient = "#34305a"
    game.audio.music("tune", 0.6, fade=1)

    def start(setup: Callable[[ep.Scene], object]) -> None:
        game.transition("iris", 0.9)
        game.switch(setup)

    buttons = {
        "New game": lambda: start(level),
        "Options": lambda: game.push(options),
        "Quit": game.quit,
    }
    if save_file(game).exists():
        buttons = {"Continue": lambda: start(resume), **buttons}
    scene.menu("", buttons, subtitle=trouble, position=(930, 240))

    @scene.draw(layer=1)
    def moths(canvas: ep.Canvas) -> None:
        for index in range(3):
            turn = scene.time * (0.9 + index / 4) + 2.1 * index
            orbit = ep.Vec2(1.5 * math.cos(turn), 1.9 + 0.5 * math.sin(2 * turn + index))
            image = creatures.MOTH[int(scene.time * 14 + index) % len(creatures.MOTH)]
            canvas.image(image, place(candle) + orbit, 0.7, angle=0.3 * math.sin(turn))

    @scene.hud
    def name(canvas: ep.Canvas) -> None:
        for drop, color in ((6, INK), (0, hud.GOLD)):
            canvas.text(
                "Lamplighter", (930, 530 - drop), size=100, color=color, bold=True, outline=INK
            )
        canvas.text("Something is eating the light", (930, 446), size=28, bold=True, outline=INK)


def options(scene: ep.Scene) -> None:
    game = scene.game
    scene.background = "#07060dd0"
    settings = ui.Column(
        ui.TextField("Name", max_length=12, link=(game.preferences, "name")),
        ui.Slider("Volume", link=(game.audio, "volume")),
        ui.Slider("Music", link=(game.audio, "music_volume")),
        ui.Slider("Effects", link=(game.audio, "effects_volume")),
        ui.Toggle("Screen shake", link=(game.preferences, "shake")),
        ui.Toggle("Full screen", link=(game, "fullscreen")),
        ui.Button("Reset controls", game.input.reset_bindings),
    )
    controls = ui.Column(*(ui.KeyBinding(action.capitalize(), action) for action in BINDINGS))
    columns, back = ui.Row(settings, controls, gap=28), ui.Button("Back", game.pop)
    ui.Panel(scene, columns, back, title="Options", width=1160, on_back=game.pop)


def level(scene: ep.Scene) -> Rules:
    game = scene.game
    # The moment of the click picks the dungeon, so each is new and a replay is still exact.
    game.random.seed(f"{game.seed} {game.input.tick}")
    halls.build(scene, game.random)
    scene.after(foes.THINKING, things.Think(), repeat=True)
    scene.camera.height = 13.5
    scene.camera.follow(scene.world.single("hero"))
    hud.add_minimap(scene)
    rules = _play(scene)
    scene.start(story.welcome(scene))
    return rules


def resume(scene: ep.Scene, healed: bool = False) -> Rules | None:
    try:
        scene.load(save_file(scene.game), things.SAVED)
    except ep.EcsphysError:
        scene.game.switch(title, "The saved game could not be read.")
        return None
    rules = _play(scene)
    if healed:
        rules.hero.hearts, rules.hero.safe_until = rules.hero.most_hearts, scene.time + 2
    return rules


def _play(scene: ep.Scene) -> Rules:
    game, rules = scene.game, Rules(scene)
    halls.set_stage(scene)
    hud.add_to(scene, rules)
    game.audio.music("duel" if scene.world.count("duelling") else "tune", 0.6, fade=1)
    scene.on_press("pause")(lambda: game.push(pause, scene))
    scene.on(things.Lost)(lambda event: game.push(lost))
    scene.on(things.Won)(lambda event: game.push(won, rules.hero, scene.time))
    return rules


def pause(scene: ep.Scene, dungeon: ep.Scene) -> None:
    game = scene.game

    def save_and_leave() -> None:
        dungeon.save(save_file(game))
        _leave(game, title)

    scene.on_press("pause")(game.pop)
    buttons = {
        "Resume": game.pop,
        "Options": lambda: game.push(options),
        "Save and leave": save_and_leave,
    }
    _panel(scene, "Paused", buttons)


def won(scene: ep.Scene, hero: Hero, seconds: float) -> None:
    game, (minutes, rest) = scene.game, divmod(round(seconds), 60)
    game.won = True
    save_file(game).unlink(missing_ok=True)
    tally = f"{story.name_of(game)} beat the Queen and {hero.slain} of her\ncreatures"
    buttons = {"Title": lambda: _leave(game, title), "Quit": game.quit}
    _panel(scene, "The lamps are lit!", buttons, f"{tally} in {minutes}:{rest:02}")


def lost(scene: ep.Scene) -> None:
    game = scene.game
    game.audio.music(None, fade=0.5)
    game.audio.play("lost")
    buttons = {
        "Try again": lambda: _leave(game, resume, True),
        "Title": lambda: _leave(game, title),
    }
    _panel(scene, "Snuffed out", buttons, "Back to your last save")


def _leave(game: ep.Game, setup: Callable[..., object], *arguments: object) -> None:
    game.transition("fade", 0.5)
    game.switch(setup, *arguments)


def _panel(
    scene: ep.Scene, heading: str, buttons: dict[str, Callable[[], None]], subtitle: str = ""
) -> None:
    scene.background = "#07060d80"
    scene.menu(heading, buttons, subtitle=subtitle)
