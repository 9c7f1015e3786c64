"""Every sound in the game, synthesised when it is first played."""

from collections.abc import Callable

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody


def _march() -> ep.Sound:
    tune = (
        "D5 . D5 F5 A5 . F5 . G5 . F5 E5 D5 . A4 . Bb4 . D5 F5 Bb5 . A5 G5 A5 . . . A4 . - - "
        "D5 . D5 F5 A5 . F5 . C6 . Bb5 A5 G5 . E5 . F5 . G5 A5 G5 F5 E5 C#5 D5 . . . - - - -"
    )
    bars = ("D3 A2", "C3 G2", "Bb2 F2", "A2 E3", "D3 A2", "C3 G2", "Bb2 A2", "D3 A2")
    bass = " ".join("{0} - {1} - {0} - {1} {1}".format(*bar.split()) for bar in bars)
    return melody(tune, 0.17, "square", volume=0.2) + melody(bass, 0.17, volume=0.45)


SOUNDS: dict[str, Callable[[], ep.Sound]] = {
    "tick": lambda: tone(660, 0.04, "triangle", volume=0.25),
    "charge": lambda: tone(160, 1.2, "triangle", to=720, volume=0.16, decay=0),
    "fire": lambda: tone(240, 0.18, to=55, volume=0.7) + noise(0.22, cutoff=1600, volume=0.45),
    "boom": lambda: noise(0.9, cutoff=320, volume=0.9, decay=3) + tone(95, 0.5, to=30, volume=0.7),
    "jump": lambda: tone(260, 0.12, "square", to=520, volume=0.15),
    "hook": lambda: noise(0.07, cutoff=5000, volume=0.2).then(tone(1250, 0.07, volume=0.25)),
    "miss": lambda: tone(300, 0.1, "triangle", to=170, volume=0.25),
    "ouch": lambda: tone(760, 0.07, "saw", to=980, volume=0.2).then(
        tone(900, 0.16, "saw", to=420, volume=0.2)
    ),
    "splash": lambda: noise(0.55, cutoff=2200, volume=0.45) + tone(420, 0.15, to=130, volume=0.3),
    "pickup": lambda: melody("G5 C6 E6 G6", 0.06, volume=0.35),
    "gust": lambda: noise(1.8, cutoff=500, volume=0.2, decay=1),
    "bugle": lambda: melody("A4 D5 F#5 A5 . .", 0.09, "square", volume=0.4),
    "tide": lambda: melody("D3 . C#3 . D3 . C#3 . . .", 0.13, "saw", volume=0.3),
    "win": lambda: melody("D5 D5 D5 A5 . F#5 A5 D6 . . .", 0.11, "square", volume=0.4),
    "lose": lambda: melody("A4 . G4 . F4 . D4 . . .", 0.14),
    "march": _march,
}
