"""The scenes: title, level, pause, win and lose."""

import math
from collections.abc import Callable

import ecsphys as ep
from ecsphys_games.platformer import looks, things
from ecsphys_games.platformer.rules import Lost, Rules, Won, save_file

LEVELS = ("meadow.tmx", "heights.tmx")
PLUGINS = ("buoyancy",)


def _read(scene: ep.Scene, number: int) -> ep.tiled.Map:
    return ep.load_map(scene.game.assets.path(LEVELS[number]))


def _paint_sky(scene: ep.Scene, level: ep.tiled.Map) -> None:
    top, horizon = (f"#{bytes(c).hex()}" for c in (level.properties["sky"], level.background or ()))
    scene.background = top, horizon


def title(scene: ep.Scene, trouble: str = "") -> None:
    game = scene.game
    prefabs = {
        "hero": lambda item: ep.Animation(things.STANDING, 6),
        "coin": lambda item: ep.Style(visible=False),
    }
    _paint_sky(scene, scene.load_map(LEVELS[0], prefabs))
    scene.camera.height, scene.camera.position = 8, (0, 6.6)
    game.audio.music("tune", 0.6)
    buttons = {"New game": lambda: game.switch(level, 0), "Quit": game.quit}
    if save_file(game).exists():
        buttons = {"Continue": lambda: game.switch(resume), **buttons}
    scene.menu("", buttons, subtitle=trouble, position=(900, 300))

    @scene.hud
    def name(canvas: ep.Canvas) -> None:
        y = 560 + 6 * math.sin(2 * scene.time)
        for drop, color in ((7, looks.INK), (0, "#ff9a3d")):
            canvas.text(
                "Fox Trot", (900, y - drop), size=128, color=color, bold=True, outline=looks.INK
            )
        canvas.text("Find the way home", (900, 468), size=32, bold=True, outline=looks.INK)


def level(scene: ep.Scene, number: int, coins: int = 0) -> Rules:
    layout = _read(scene, number)
    scene.create_world(gravity=(0, -20), plugins=PLUGINS)
    scene.load_map(layout, things.prefabs(layout, number, coins))
    edges = (ep.Segment((corner.x, -10), (corner.x, 100)) for corner in layout.bounds)
    scene.world.spawn(ep.Collider(*edges), ep.Style(visible=False))
    rules = _play(scene, layout)
    rules.save()
    return rules


def resume(scene: ep.Scene, healed: bool = False) -> Rules | None:
    try:
        world = scene.load(save_file(scene.game), things.SAVED, PLUGINS)
    except ep.EcsphysError:
        scene.game.switch(title, "The saved game could not be read.")
        return None
    ((_, hero),) = world.query(things.Hero)
    if healed:
        hero.hearts = things.HEARTS
    return _play(scene, scene.load_map(_read(scene, hero.level), spawn=False))


def _play(scene: ep.Scene, layout: ep.tiled.Map) -> Rules:
    game, rules = scene.game, Rules(scene)
    _paint_sky(scene, layout)
    looks.add_to(scene, rules, layout.properties["title"])
    scene.on_press("pause")(lambda: game.push(pause, rules))
    scene.on(Lost)(lambda event: game.push(lost))
    scene.on(Won)(lambda event: game.push(won, rules.hero))
    return rules


def pause(scene: ep.Scene, rules: Rules) -> None:
    game = scene.game

    def save_and_leave() -> None:
        rules.save()
        game.switch(title)

    scene.on_press("pause")(game.pop)
    buttons = {
        "Resume": game.pop,
        "Save and leave": save_and_leave,
        "Restart level": lambda: game.switch(level, rules.hero.level, rules.hero.coins_at_start),
    }
    _panel(scene, "Paused", buttons)


def won(scene: ep.Scene, hero: things.Hero) -> None:
    game, coins = scene.game, f"{hero.coins} coins"
    if hero.level + 1 < len(LEVELS):
        onward = {"Next level": lambda: game.switch(level, hero.level + 1, hero.coins)}
        _panel(scene, "Level clear!", onward, f"{coins} so far")
        return
    game.won = True
    save_file(game).unlink(missing_ok=True)
    buttons = {"Title": lambda: game.switch(title), "Quit": game.quit}
    _panel(scene, "Home at last!", buttons, f"You brought back {coins}")


def lost(scene: ep.Scene) -> None:
    game = scene.game
    game.audio.play("lost")
    buttons = {"Try again": lambda: game.switch(resume, True), "Title": lambda: game.switch(title)}
    _panel(scene, "Out of hearts", buttons, "Back to your last save")


def _panel(
    scene: ep.Scene, heading: str, buttons: dict[str, Callable[[], None]], subtitle: str = ""
) -> None:
    scene.background = "#1b213860"
    scene.menu(heading, buttons, subtitle=subtitle)
