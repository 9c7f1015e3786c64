"""Every sound in the game, synthesised when it is first played."""

from collections.abc import Callable

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody


def _theme() -> ep.Sound:
    chords = ("A3 E4 A4 C5", "F3 C4 F4 A4", "C4 G4 C5 E5", "G3 D4 G4 B4")
    ripple = " ".join(f"{chord} {chord}" for chord in chords)
    bass = " ".join(f"{root} . - {root} {root} . {root} -" for root in ("A2", "F2", "C3", "G2"))
    return melody(ripple, 0.15, volume=0.2) + melody(bass, 0.15, "saw", volume=0.15)


SOUNDS: dict[str, Callable[[], ep.Sound]] = {
    "flip": lambda: tone(140, 0.06, "square", to=70, volume=0.25) + noise(0.04, cutoff=2500),
    "plunge": lambda: tone(120, 0.3, "saw", to=900, volume=0.25) + noise(0.2, cutoff=1500),
    "knock": lambda: tone(520, 0.04, "triangle", to=300),
    "nudge": lambda: tone(70, 0.18, to=40, volume=0.8) + noise(0.1, cutoff=300),
    "pop": lambda: tone(660, 0.22, volume=0.4) + tone(1320, 0.12) + tone(150, 0.07, to=60),
    "twang": lambda: tone(320, 0.12, "square", to=110, volume=0.25),
    "drop": lambda: melody("E5 B5", 0.05, "square", volume=0.2),
    "lane": lambda: melody("A5 E6 .", 0.06, "sine"),
    "drain": lambda: tone(440, 0.8, "saw", to=55, volume=0.3, decay=1),
    "fanfare": lambda: melody("A4 C#5 E5 A5 . E5 A5 . .", 0.08, "square", volume=0.2),
    "multiball": lambda: tone(110, 1.2, "saw", to=1760, volume=0.25, decay=0.3),
    "nova": lambda: noise(1.8, cutoff=400, volume=0.9) + melody("A4 E5 A5 C#6 E6 A6 . . .", 0.13),
    "theme": _theme,
}
