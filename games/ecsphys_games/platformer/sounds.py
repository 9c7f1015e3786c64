"""The effects and the tune, made when they are first heard."""

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody

LEAD = (
    "E5 . G5 A5 G5 . E5 . D5 E5 C5 . A4 . - - F5 . A5 C6 A5 . F5 . G5 . D5 E5 D5 . - - "
    "E5 . G5 A5 C6 . G5 . A5 G5 E5 . C5 . - - D5 F5 A5 . G5 . B4 D5 C5 . . . - - - -"
)
BASS = (
    "C3 - G3 - C3 - G3 - A2 - E3 - A2 - E3 - F2 - C3 - F2 - C3 - G2 - D3 - G2 - B2 - "
    "C3 - G3 - C3 - G3 - A2 - E3 - A2 - E3 - D3 - A2 - G2 - D3 - C3 - G2 - C3 - - -"
)

RECIPES = {
    "tune": lambda: melody(LEAD, 0.19, volume=0.22) + melody(BASS, 0.19, "sine", volume=0.3),
    "jump": lambda: tone(300, 0.14, "triangle", to=640, volume=0.35),
    "ding": lambda: melody("B5 E6 .", 0.06, "square", volume=0.14),
    "stomp": lambda: tone(420, 0.16, to=110) + noise(0.08, cutoff=900, volume=0.3),
    "ouch": lambda: tone(380, 0.3, "saw", to=90, volume=0.3),
    "splash": lambda: noise(0.35, cutoff=1800, volume=0.35),
    "clunk": lambda: tone(160, 0.1, "square", to=70, volume=0.3),
    "rumble": lambda: noise(1.3, cutoff=180, volume=0.7, decay=0.6),
    "saved": lambda: melody("G5 C6 E6 .", 0.08, volume=0.35),
    "home": lambda: melody("C5 E5 G5 C6 . G5 C6 . .", 0.11, volume=0.4),
    "lost": lambda: melody("G4 F#4 F4 E4 . .", 0.2, volume=0.4),
}


def add_to(game: ep.Game) -> None:
    for name, recipe in RECIPES.items():
        game.assets.add(name, recipe)
