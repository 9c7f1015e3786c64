"""The audio device, which asks the mixer for samples on a thread of its own."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Protocol

from ecsphys.app.mixer import Mixer
from ecsphys.app.sound import RATE

# The device holds this many buffers of this length: enough to outlast a wait for the GIL.
PERIODS = 3
PERIOD_MILLISECONDS = 20


class Speakers(Protocol):
    def close(self) -> None: ...


def open_speakers(mixer: Mixer, null: bool = False) -> Speakers | None:
    """Start playing, or give None if there is no device. A null one keeps time, unheard."""
    import miniaudio

    def feed() -> Generator[bytes, int, None]:
        frames = yield b""
        while True:
            frames = yield mixer.mix(frames)

    unwanted = {"NULL", "CUSTOM"}
    if not os.path.isdir("/dev/snd"):
        # With no sound card, ALSA prints a screenful before it gives up.
        unwanted.add("ALSA")
    real = [backend for backend in miniaudio.Backend if backend.name not in unwanted]
    samples = feed()
    next(samples)
    try:
        device = miniaudio.PlaybackDevice(
            miniaudio.SampleFormat.FLOAT32,
            nchannels=2,
            sample_rate=RATE,
            buffersize_msec=PERIOD_MILLISECONDS,
            callback_periods=PERIODS,
            backends=[miniaudio.Backend.NULL] if null else real,
        )
        device.start(samples)
    except miniaudio.MiniaudioError:
        return None
    speakers: Speakers = device
    return speakers
