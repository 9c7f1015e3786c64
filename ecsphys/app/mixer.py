"""Adds up the sounds that are playing, so that pitch, pan and fades owe nothing to the driver.

The game's thread changes the list of tracks and their settings, and the device's thread moves them
along. Each attribute has one writer and is replaced whole, so there is no lock.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np

from ecsphys.app.samples import Chunk, Samples
from ecsphys.app.sound import RATE
from ecsphys.errors import EcsphysError

Bus: TypeAlias = Literal["effects", "music"]

# 10 ms. numpy lets go of the GIL for more than 500 elements, and to win it back from a busy game
# would take 5 ms each time.
BLOCK = 441

# Past these counts the oldest is cut short, or if it is fading out already, dropped.
MOST_EFFECTS = 32
MOST_LOOPS = 256
MOST_FADING = 16
HIGHEST_PITCH = 64.0

# The share by which the limiter's gain recovers in a block.
_RELEASE = 0.02

_STEPS = np.arange(BLOCK, dtype=np.float64)
_RAMP = ((_STEPS + 1) / BLOCK).astype(np.float32)


class Track:
    """One playing of a sound. A change of gain is spread over a block, or it would click."""

    def __init__(self, samples: Samples, bus: Bus, loop: bool, level: float) -> None:
        self.samples, self.bus, self.loop = samples, bus, loop
        self.pitch, self.pan = 1.0, 0.0
        self.gain = 1.0
        """For distance. It multiplies the level, which is what fades."""
        self.paused = False
        self.stopping = False
        self.done = False
        self._level = level
        self._fade = level, math.inf
        self._gains: tuple[float, ...] | None = None
        silence = np.zeros((samples.channels, 1), np.float32)
        self._chunks: Iterator[Chunk] = chain(samples.chunks(loop), [silence])
        self._buffer: Chunk = silence[:, :0]
        self._position = 0.0

    def fade(self, level: float, seconds: float) -> None:
        """Move steadily to a level."""
        blocks = seconds * RATE / BLOCK
        self._fade = level, abs(level - self._level) / blocks if blocks > 1 else math.inf

    def stop(self, seconds: float = 0.0) -> None:
        self.fade(0.0, seconds)
        self.stopping = True

    def add_to(self, output: Chunk, bus_gain: float) -> None:
        """Add the next block to the left and right rows of `output`."""
        stopping, (goal, step), pan = self.stopping, self._fade, self.pan
        first = self._level if step < math.inf else goal
        self._level = min(max(goal, self._level - step), self._level + step)
        scale = 0.0 if self.paused else self.gain * bus_gain
        sides = _sides(pan)
        after = tuple(self._level * scale * side for side in sides)
        before = self._gains or tuple(first * scale * side for side in sides)
        self._gains = after
        if any(before) or any(after):
            rows = self._read()
            if len(rows) == 2 and pan:
                # The far channel moves across, and is not just turned down.
                near = int(pan > 0)
                rows[near] = rows[near] + (rows[1 - near] - rows[near]) * (abs(pan) / 2)
            for side, row, start, end in zip(
                output, (rows[0], rows[-1]), before, after, strict=True
            ):
                side[: len(row)] += row * _ramp(start, end, len(row))
        elif not self.paused:
            self._advance()
        if stopping and not any(after):
            self.done = True

    def _advance(self) -> tuple[float, float, int]:
        """Move on a block. Gives its start in the buffer, its step, and how many frames it has."""
        step = min(self.pitch, HIGHEST_PITCH)
        count = BLOCK
        while self._buffer.shape[1] < self._position + step * BLOCK + 2:
            chunk = next(self._chunks, None)
            if chunk is None:
                left = math.ceil((self._buffer.shape[1] - 1 - self._position) / step - 1e-6)
                self.done, count = left <= BLOCK, min(max(left, 0), BLOCK)
                break
            used = min(int(self._position), self._buffer.shape[1])
            rest = self._buffer[:, used:]
            self._buffer = np.concatenate([rest, chunk], axis=1) if rest.size else chunk
            self._position -= used
        start = self._position
        self._position += step * BLOCK
        return start, step, count

    def _read(self) -> list[Chunk]:
        """The next block of each channel, resampled linearly."""
        start, step, count = self._advance()
        if step == 1 and start.is_integer():
            return list(self._buffer[:, int(start) : int(start) + count])
        places = _STEPS[:count] * step + start
        below = places.astype(np.intp)
        above, share = below + 1, (places - below).astype(np.float32)
        return [(low := row[below]) + (row[above] - low) * share for row in self._buffer]


class Mixer:
    """The tracks that are playing, and the gain of each bus."""

    def __init__(self) -> None:
        self.tracks: tuple[Track, ...] = ()
        self.gains: dict[Bus, float] = {"effects": 1.0, "music": 1.0}
        self.errors: deque[EcsphysError] = deque(maxlen=8)
        """Of files that went bad as they were streamed."""
        self._limit = 1.0
        self._block = np.zeros((2, BLOCK), np.float32)
        self._ready = b""

    def add(self, new: Track) -> None:
        tracks = [*(track for track in self.tracks if not track.done), new]
        alike = [
            track
            for track in tracks
            if track.bus == new.bus and track.loop == new.loop and not track.stopping
        ]
        if len(alike) > (MOST_LOOPS if new.loop else MOST_EFFECTS):
            alike[0].stop()
        fading = [track for track in tracks if track.stopping]
        for track in sorted(fading, key=lambda track: track.bus == "music")[:-MOST_FADING]:
            track.done = True
        self.tracks = tuple(track for track in tracks if not track.done)

    def drop_finished(self) -> None:
        self.tracks = tuple(track for track in self.tracks if not track.done)

    def mix(self, frames: int) -> bytes:
        """The next frames, as float32 pairs of left and right."""
        size = frames * 2 * self._block.itemsize
        parts, count = [self._ready], len(self._ready)
        while count < size:
            parts.append(self._mix_block())
            count += len(parts[-1])
        mixed = b"".join(parts)
        self._ready = mixed[size:]
        return mixed[:size]

    def _mix_block(self) -> bytes:
        block = self._block
        for side in block:
            side.fill(0)
        for track in self.tracks:
            try:
                if not track.done:
                    track.add_to(block, self.gains[track.bus])
            except EcsphysError as error:
                track.done = True
                self.errors.append(error)
        # A limiter turns a loud mix down at once, and lets it back slowly.
        peak = float(np.maximum(np.abs(block[0]), np.abs(block[1])).max())
        if not math.isfinite(peak):
            return bytes(block.nbytes)
        most = 1 / max(peak, 1.0)
        before, self._limit = min(self._limit, most), min(self._limit * (1 + _RELEASE), most)
        frames = np.empty((BLOCK, 2), np.float32)
        for column, side in enumerate(block):
            frames[:, column] = side * _ramp(before, self._limit, BLOCK)
        return frames.tobytes()


def _sides(pan: float) -> tuple[float, float]:
    """The gains of left and right. The near one stays whole, and the far one falls as a cosine."""
    far = math.sin((1 - abs(pan)) * math.pi / 2)
    return (far, 1.0) if pan > 0 else (1.0, far)


def _ramp(start: float, end: float, count: int) -> Chunk | float:
    return end if start == end else _RAMP[:count] * (end - start) + start
