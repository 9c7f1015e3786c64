"""Sounds as the mixer reads them. miniaudio decodes every file, to the mixer's own rate."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ecsphys.app.sound import RATE, Sound
from ecsphys.errors import EcsphysWarning, InvalidValueError

Chunk: TypeAlias = NDArray[np.float32]
"""A row of samples for each channel: one, or left and right."""

# In frames: the most that miniaudio decodes at once, and about ten seconds.
CHUNK = 16_384
LONGEST_HELD = 27 * CHUNK
# In bytes. Past it, the files that were played longest ago are let go.
MOST_HELD = 64 << 20


class Samples:
    """A short sound, held in memory, or the path of a long one, which is decoded as it plays."""

    def __init__(self, source: Chunk | Path) -> None:
        self._source = source
        self.channels = 2 if isinstance(source, Path) else len(source)
        self.bytes = 0 if isinstance(source, Path) else source.nbytes

    def chunks(self, loop: bool) -> Iterator[Chunk]:
        source = self._source
        if loop and not isinstance(source, Path) and 0 < source.shape[1] < CHUNK:
            source = np.tile(source, CHUNK // source.shape[1])
        while True:
            empty = True
            for chunk in _decode(source) if isinstance(source, Path) else _slices(source):
                empty = False
                yield chunk
            if empty or not loop:
                return


class SampleCache:
    """Each sound's samples, made when it is first played."""

    def __init__(self) -> None:
        self._made: WeakKeyDictionary[Sound, Samples] = WeakKeyDictionary()
        self._files: dict[Path, Samples] = {}

    def get(self, sound: Sound | Path) -> Samples:
        if isinstance(sound, Sound):
            if sound not in self._made:
                # A mix that would clip is turned down, as it is in a WAV file.
                level = sound.samples / np.abs(sound.samples).max(initial=1.0)
                self._made[sound] = Samples(level.astype(np.float32)[None])
            return self._made[sound]
        samples = self._files.pop(sound, None)
        if samples is None:
            samples = _load(sound)
            while sum(each.bytes for each in self._files.values()) > MOST_HELD:
                del self._files[next(iter(self._files))]
        self._files[sound] = samples
        return samples

    def reload(self, path: Path) -> list[Path]:
        """Read a file again, and give the paths that it was played by."""
        paths = [held for held in self._files if held.resolve() == path]
        self._files.update({held: _load(held) for held in paths})
        return paths


def _load(path: Path) -> Samples:
    chunks = list(islice(_decode(path), LONGEST_HELD // CHUNK + 1))
    if len(chunks) * CHUNK > LONGEST_HELD:
        return Samples(path)
    if not chunks:
        warnings.warn(f"The sound {path} has no samples.", EcsphysWarning, stacklevel=4)
    both = np.concatenate([np.zeros((2, 0), np.float32), *chunks], axis=1)
    return Samples(np.array(both[:1] if np.array_equal(*both) else both, order="C"))


def _slices(samples: Chunk) -> Iterator[Chunk]:
    return (samples[:, start : start + CHUNK] for start in range(0, samples.shape[1], CHUNK))


def _decode(path: Path) -> Iterator[Chunk]:
    import miniaudio

    try:
        for chunk in miniaudio.stream_file(
            str(path), miniaudio.SampleFormat.FLOAT32, 2, RATE, CHUNK
        ):
            yield np.frombuffer(chunk, np.float32).reshape(-1, 2).T
    except (miniaudio.MiniaudioError, OSError) as error:
        raise InvalidValueError(
            f"The sound {path} cannot be read ({error}). It is damaged, or is not WAV, Ogg Vorbis,"
            " MP3 or FLAC; export it again as one of those."
        ) from error
