"""The effects and the two tunes, made when they are first heard."""

from collections.abc import Callable

import ecsphys as ep

tone, noise, melody = ep.Sound.tone, ep.Sound.noise, ep.Sound.melody

LEAD = (
    "D5 . . F5 A5 . G5 F5 E5 . . . A4 . - - D5 . . F5 Bb5 . A5 G5 A5 . . . . . - - "
    "Bb5 . . A5 G5 . D5 . A5 . . G5 F5 . D5 . E5 . F5 G5 F5 . E5 C#5 D5 . . . . . - -"
)
HARP = (
    "D3 A3 D4 A3 D3 A3 F4 A3 A2 E3 A3 E3 A2 E3 C#4 E3 Bb2 F3 Bb3 F3 Bb2 F3 D4 F3 "
    "F3 C4 F4 C4 F3 C4 A4 C4 G2 D3 G3 D3 G2 D3 Bb3 D3 D3 A3 D4 A3 D3 A3 F4 A3 "
    "A2 E3 A3 E3 A2 E3 G3 E3 D3 A3 D4 A3 D3 . - -"
)
DUEL_LEAD = (
    "D5 . A5 . Ab5 . F5 D5 E5 . F5 E5 C#5 . A4 . D5 . A5 . Bb5 . D6 . C#6 . Bb5 G5 A5 . . - "
    "G5 . Bb5 G5 F5 . A5 F5 E5 . G5 E5 C#5 . E5 . D5 F5 A5 D6 C#6 A5 G5 E5 D5 . A4 . D5 . - -"
)
DUEL_BASS = " ".join(
    f"{root}2 {root}2 {root}3 {root}2 " * 2 for root in ("D", "A", "Bb", "A", "G", "A", "D", "D")
)

RECIPES: dict[str, Callable[[], ep.Sound]] = {
    "tune": lambda: melody(LEAD, 0.27, "sine", volume=0.2) + melody(HARP, 0.27, volume=0.2),
    "duel": lambda: (
        melody(DUEL_LEAD, 0.15, "square", volume=0.15) + melody(DUEL_BASS, 0.15, "saw", volume=0.24)
    ),
    "tick": lambda: tone(900, 0.03, volume=0.15),
    "select": lambda: melody("A5 D6", 0.04, volume=0.25),
    "zap": lambda: tone(880, 0.09, "triangle", to=330, volume=0.16),
    "thud": lambda: tone(220, 0.06, "square", to=120, volume=0.16),
    "pop": lambda: tone(340, 0.16, to=70, volume=0.4) + noise(0.12, cutoff=1500, volume=0.25),
    "smash": lambda: noise(0.18, cutoff=5000, volume=0.3) + tone(700, 0.07, to=400, volume=0.15),
    "spit": lambda: tone(260, 0.14, "saw", to=520, volume=0.14),
    "dash": lambda: noise(0.2, cutoff=2200, volume=0.3),
    "ouch": lambda: tone(380, 0.3, "saw", to=80, volume=0.4),
    "heal": lambda: melody("D5 A5 D6 .", 0.06, volume=0.3),
    "slam": lambda: noise(0.4, cutoff=260, volume=0.7) + tone(90, 0.3, to=45),
    "summon": lambda: tone(160, 0.9, "triangle", to=640, volume=0.16, decay=0.5),
    "kindle": lambda: melody("D5 F#5 A5 D6 . .", 0.09, volume=0.3) + noise(0.7, cutoff=700) * 0.6,
    "roar": lambda: tone(190, 1.0, "saw", to=60, volume=0.35, decay=1) + noise(1.0, cutoff=500),
    "dawn": lambda: melody("D4 A4 D5 F#5 A5 . F#5 A5 D6 . . . . .", 0.15, volume=0.4),
    "lost": lambda: melody("A4 G4 F4 E4 D4 . . .", 0.2, volume=0.4),
}
