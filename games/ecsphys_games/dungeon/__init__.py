"""Lamplighter: a twin-stick shooter, seen from above, in a dungeon that is new each time."""

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.dungeon import autoplay, creatures, masonry, screens, sounds

ACTIONS = {
    # The default keys, but with the letters first, since a prompt names the first.
    **{
        way: [f"place_{letter}", way, f"pad_{way}", f"stick_{way}"]
        for way, letter in zip(("up", "left", "down", "right"), "wasd", strict=True)
    },
    "fire": ["mouse_left", "pad_rt"],
    "dash": ["space", "mouse_right", "pad_lb", "pad_lt"],
    "talk": ["place_e", "pad_a"],
}
THEME = ui.Theme(
    panel="#171226",
    border="#ffc46b50",
    face="#3b3157",
    accent="#ffb63d",
    dim_text="#cfc4e8",
    radius=9,
    move_sound="tick",
    press_sound="select",
)


def create() -> ep.Game:
    game = ep.Game(
        screens.title, title="Lamplighter", actions=ACTIONS, autoplay=autoplay.play, icon="hero0"
    )
    game.theme, game.cursor = THEME, "sights"
    game.preferences.update(name="Pip", shake=True)
    for name, recipe in (creatures.RECIPES | masonry.RECIPES | sounds.RECIPES).items():
        game.assets.add(name, recipe)
    return game
