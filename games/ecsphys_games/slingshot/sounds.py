"""Every sound in the game, synthesised when it is first played."""

from collections.abc import Callable

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody


def _theme() -> ep.Sound:
    tune = "E5 . G5 . A5 G5 E5 . D5 . E5 D5 C5 . - - A4 . C5 . D5 E5 G5 . E5 D5 C5 D5 C5 . - -"
    bass = "C3 . G3 . C3 . G3 . G2 . D3 . C3 . G3 . F2 . C3 . G2 . D3 . A2 . G2 . C3 . . ."
    return melody(tune, 0.22, volume=0.3) + melody(bass, 0.22, "sine", volume=0.4)


SOUNDS: dict[str, Callable[[], ep.Sound]] = {
    "stretch": lambda: tone(110, 0.25, "saw", to=220, volume=0.15, decay=0.5),
    "launch": lambda: tone(200, 0.3, "triangle", to=700) + noise(0.3, cutoff=2500, volume=0.3),
    "wood": lambda: tone(230, 0.09, "triangle", to=140) + noise(0.05, cutoff=1800),
    "stone": lambda: tone(110, 0.12, to=60) + noise(0.08, cutoff=900),
    "glass": lambda: tone(2100, 0.18, volume=0.2) + tone(3170, 0.12, volume=0.15),
    "squeak": lambda: tone(420, 0.1, "triangle", to=300, volume=0.3),
    "crack": lambda: noise(0.3, cutoff=3000, volume=0.6, decay=3) + tone(160, 0.1, to=70),
    "pop": lambda: tone(300, 0.08, to=900).then(melody("E6 A6", 0.06, volume=0.25)),
    "boom": lambda: noise(1.0, cutoff=260, volume=0.9) + tone(90, 0.6, to=28, volume=0.7),
    "win": lambda: melody("C5 E5 G5 C6 . G5 C6 . . .", 0.1),
    "lose": lambda: melody("G4 . F#4 . F4 . E4 . . .", 0.13),
    "theme": _theme,
}


def add_to(assets: ep.Assets) -> None:
    for name, make in SOUNDS.items():
        assets.add(name, make)
