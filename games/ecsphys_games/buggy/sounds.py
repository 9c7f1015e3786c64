"""Every sound in the game, synthesised when it is first played."""

from collections.abc import Callable

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody


def _theme() -> ep.Sound:
    tune = "E4 . G4 A4 . B4 A4 G4 E4 . D4 E4 . . - - A4 . C5 D5 . E5 D5 C5 B4 . A4 G4 F#4 . - -"
    bass = " ".join(
        f"{a} - {b} {a} - {a} {b} -" for a, b in (("E2", "B2"),) * 2 + (("A2", "E3"), ("B2", "F#3"))
    )
    return melody(tune, 0.17, "square", volume=0.1) + melody(bass, 0.17, volume=0.45)


SOUNDS: dict[str, Callable[[], ep.Sound]] = {
    "engine": lambda: tone(58, 0.2, "saw", decay=0.4) + tone(87, 0.2, "square", volume=0.15),
    "chime": lambda: melody("B5 E6 .", 0.05, "sine"),
    "refuel": lambda: melody("E5 G#5 B5 E6 .", 0.06),
    "thump": lambda: tone(85, 0.16, to=40, volume=0.8) + noise(0.12, cutoff=500),
    "crack": lambda: noise(0.2, cutoff=2600, decay=3) + tone(190, 0.08, "triangle", to=90),
    "crash": lambda: noise(0.7, cutoff=1200, volume=0.8) + tone(700, 0.5, "triangle", to=120),
    "win": lambda: melody("E5 G#5 B5 E6 . B5 E6 . . .", 0.1),
    "lose": lambda: melody("B4 . A4 . G4 . E4 . . .", 0.12),
    "theme": _theme,
}
