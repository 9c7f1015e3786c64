"""A small synthesiser, so that a game can make its own sounds."""

from __future__ import annotations

import io
import re
import wave as wav
from collections.abc import Callable
from os import PathLike
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError, LimitError
from ecsphys.files import replace_file

RATE = 44_100
LONGEST = 600.0
# Starting or stopping faster than this clicks.
RAMP = 0.004

Samples = NDArray[np.float64]
Wave: TypeAlias = Literal["sine", "triangle", "square", "saw"]

_WAVES: dict[Wave, Callable[[Samples], Samples]] = {
    "sine": lambda cycles: np.sin(2 * np.pi * cycles),
    "triangle": lambda cycles: 4 * np.abs((cycles + 0.75) % 1 - 0.5) - 1,
    "square": lambda cycles: np.where(cycles % 1 < 0.5, 0.5, -0.5),
    "saw": lambda cycles: 1.4 * ((cycles + 0.5) % 1 - 0.5),
}
_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


class Sound:
    """Mono samples from -1 to 1, at 44.1 kHz. `a + b` mixes, and `a * 0.5` is half as loud.

    >>> thud = Sound.tone(120, 0.2, to=40) + Sound.noise(0.1, cutoff=900)
    >>> thud.then(thud).seconds
    0.4
    """

    def __init__(self, samples: Any) -> None:
        self.samples: Samples = checks.array(samples, "samples", -1)

    @classmethod
    def tone(
        cls,
        hertz: float,
        seconds: float,
        wave: Wave = "sine",
        *,
        to: float | None = None,
        volume: float = 0.5,
        decay: float = 2.0,
    ) -> Sound:
        """A note that glides `to` another pitch. A higher `decay` dies sooner; 0 holds on."""
        start = checks.positive(hertz, "hertz")
        end = start if to is None else checks.positive(to, "to")
        cycles = np.cumsum(np.geomspace(start, end, _count(seconds))) / RATE
        return cls(_shaped(_WAVES[checks.choice(wave, "wave", _WAVES)](cycles), volume, decay))

    @classmethod
    def noise(
        cls, seconds: float, *, cutoff: float = 4000.0, volume: float = 0.5, decay: float = 2.0
    ) -> Sound:
        """A hiss, or with a low `cutoff` in hertz a rumble."""
        count = _count(seconds)
        spectrum = np.fft.rfft(np.random.default_rng(count).standard_normal(count))
        spectrum /= 1 + (np.fft.rfftfreq(count, 1 / RATE) / checks.positive(cutoff, "cutoff")) ** 2
        samples = np.fft.irfft(spectrum, count)
        return cls(_shaped(samples / np.abs(samples).max(), volume, decay))

    @classmethod
    def melody(
        cls, notes: str, beat: float = 0.12, wave: Wave = "triangle", *, volume: float = 0.5
    ) -> Sound:
        """Notes such as "C5 F#4 Bb4", a beat each. "-" is a rest and "." holds the note before."""
        beat = checks.positive(beat, "beat")
        parts = [np.zeros(0)]
        made: dict[tuple[str, float], Samples] = {}  # A tune repeats a few notes.
        for note, holds in re.findall(r"(\S+)((?:\s+\.(?=\s|$))*)", notes):
            key = note, (seconds := beat * (1 + holds.count(".")))
            if note == "-":
                made[key] = np.zeros(_count(seconds))
            elif key not in made:
                made[key] = cls.tone(_pitch(note), seconds, wave, volume=volume, decay=1).samples
            parts.append(made[key])
        return cls(np.concatenate(parts))

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return len(self.samples) / RATE

    def then(self, other: Sound) -> Sound:
        """This sound and then the other."""
        return Sound(np.concatenate([self.samples, _sound(other).samples]))

    def __add__(self, other: Sound) -> Sound:
        short, long = sorted((self.samples, _sound(other).samples), key=len)
        return Sound(long + np.pad(short, (0, len(long) - len(short))))

    def __mul__(self, volume: float) -> Sound:
        return Sound(self.samples * checks.number(volume, "volume"))

    def to_wav(self) -> bytes:
        """A 16-bit WAV file. A mix that would clip is turned down."""
        peak = np.abs(self.samples).max(initial=1.0)
        buffer = io.BytesIO()
        with wav.open(buffer, "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((self.samples * (32767 / peak)).round().astype(np.int16).tobytes())
        return buffer.getvalue()

    def save(self, path: str | PathLike[str]) -> None:
        """Write a WAV file."""
        replace_file(path, self.to_wav())


def _sound(value: object) -> Sound:
    if not isinstance(value, Sound):
        raise InvalidTypeError(f"A sound combines with another Sound, not with {value!r}.")
    return value


def _count(seconds: float) -> int:
    if checks.positive(seconds, "seconds") > LONGEST:
        raise LimitError(f"A sound lasts at most {LONGEST:g} seconds, not {seconds}.")
    return max(round(seconds * RATE), 2)


def _shaped(samples: Samples, volume: float, decay: float) -> Samples:
    index = np.arange(len(samples))
    ramps = np.minimum(np.minimum(index, index[::-1]) / (RAMP * RATE), 1)
    fade = (1 - index / len(samples)) ** checks.non_negative(decay, "decay")
    shaped: Samples = samples * ramps * fade * checks.non_negative(volume, "volume")
    return shaped


def _pitch(note: str) -> float:
    match = re.fullmatch(r"([A-G])([#b]?)(\d)", note)
    if match is None:
        raise InvalidValueError(f"{note!r} is not a note; write C4, F#5, Bb3, '-' or '.'.")
    letter, accidental, octave = match.groups()
    semitone = _SEMITONES[letter] + {"#": 1, "b": -1, "": 0}[accidental] + 12 * int(octave)
    return float(440 * 2 ** ((semitone - 57) / 12))
