"""Playing sounds. With no window or no audio device a game runs the same, in silence."""

from __future__ import annotations

import io
import math
from collections import deque
from pathlib import Path
from typing import Any

from ecsphys import checks
from ecsphys.app.assets import Assets
from ecsphys.app.sound import Sound
from ecsphys.errors import InvalidValueError

# When more than this many effects overlap, the oldest is cut short.
VOICES = 16


class Audio:
    """Plays the assets' sounds by name."""

    def __init__(self, assets: Assets) -> None:
        self._history: deque[str] = deque(maxlen=1000)
        self._assets = assets
        self._speakers: _Speakers | None = None
        self._music: tuple[str, float] | None = None
        self._muted = False

    def play(self, name: str, volume: float = 1.0, pitch: float = 1.0, pan: float = 0.0) -> None:
        """Play an effect. A `pitch` of 2 is an octave up; `pan` is from -1, left, to 1, right."""
        volume, pitch = checks.non_negative(volume, "volume"), checks.positive(pitch, "pitch")
        pan = min(max(checks.number(pan, "pan"), -1.0), 1.0)
        sound = self._assets.sound(name)
        self._history.append(name)
        if self._speakers is not None and not self._muted:
            self._speakers.play(sound, volume, pitch, pan)

    def music(self, name: str | None, volume: float = 1.0) -> None:
        """Loop a sound in place of the last one; None stops it. The same name carries on."""
        volume = checks.non_negative(volume, "volume")
        if name is not None:
            self._assets.sound(name)
            self._history.append(name)
        self._music = None if name is None else (name, volume)
        self._update_music()

    @property
    def muted(self) -> bool:
        """Whether everything is silenced."""
        return self._muted

    @muted.setter
    def muted(self, value: bool) -> None:
        self._muted = checks.flag(value, "muted")
        self._update_music()

    def _update_music(self) -> None:
        if self._speakers is not None:
            name, volume = self._music or (None, 0.0)
            sound = None if name is None else self._assets.sound(name)
            self._speakers.loop(sound, 0.0 if self._muted else volume)

    def _open(self) -> None:
        try:
            import pyglet.media

            driver = pyglet.media.get_audio_driver()  # type: ignore[no-untyped-call]
        except Exception:
            # Each backend fails in its own way when its library or its server is missing.
            return
        if driver is not None:
            self._speakers = _Speakers(pyglet.media)
            self._update_music()

    def _close(self) -> None:
        if self._speakers is not None:
            self._speakers.close()
            self._speakers = None


class _Speakers:
    """pyglet's players."""

    def __init__(self, media: Any) -> None:
        self._media = media
        self._sources: dict[Sound | Path, Any] = {}
        self._voices: list[Any] = []
        self._looping: Sound | Path | None = None
        self._loop: Any = None

    def play(self, sound: Sound | Path, volume: float, pitch: float, pan: float) -> None:
        player = self._player(sound)
        player.volume, player.pitch = volume, pitch
        player.position = pan, 0.0, -math.sqrt(1 - pan * pan)
        player.play()
        for voice in [voice for voice in self._voices if voice.source is None]:
            self._voices.remove(voice)
            voice.delete()
        self._voices.append(player)
        if len(self._voices) > VOICES:
            self._voices.pop(0).delete()

    def loop(self, sound: Sound | Path | None, volume: float) -> None:
        if sound != self._looping:
            if self._loop is not None:
                self._loop.delete()
            self._looping, self._loop = sound, None
            if sound is not None:
                self._loop = self._player(sound)
                self._loop.loop, self._loop.volume = True, volume
                self._loop.play()
        if self._loop is not None:
            self._loop.volume = volume

    def close(self) -> None:
        self.loop(None, 0.0)
        for voice in self._voices:
            voice.delete()

    def _player(self, sound: Sound | Path) -> Any:
        if sound not in self._sources:
            try:
                if isinstance(sound, Sound):
                    source = self._media.load("made.wav", io.BytesIO(sound.to_wav()), False)
                else:
                    source = self._media.load(str(sound), streaming=False)
            except Exception as error:
                raise InvalidValueError(
                    f"The sound {sound} cannot be decoded ({error}); WAV works everywhere."
                ) from error
            self._sources[sound] = source
        player = self._media.Player()
        player.queue(self._sources[sound])
        return player
