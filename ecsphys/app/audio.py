"""Playing sounds. With no window or no audio device a game runs the same, in silence."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ecsphys import checks
from ecsphys.app.assets import Assets
from ecsphys.app.mixer import Mixer, Track
from ecsphys.app.speakers import Speakers, open_speakers
from ecsphys.app.voice import Voice
from ecsphys.errors import EcsphysWarning
from ecsphys.misspelling import SpellChecked

if TYPE_CHECKING:
    from pathlib import Path

    from ecsphys.app.scene import Scene
    from ecsphys.app.sound import Sound
    from ecsphys.ecs.entity import Entity
    from ecsphys.geometry.vector import VecLike


class _Music(NamedTuple):
    name: str
    volume: float
    loop: bool = True


class Audio(SpellChecked):
    """Plays the assets' sounds by name."""

    def __init__(self, assets: Assets) -> None:
        self._history: deque[str] = deque(maxlen=1000)
        self._assets = assets
        self._scenes: Callable[[], tuple[Scene, ...]] = tuple
        self._mixer = Mixer()
        self._speakers: Speakers | None = None
        # Those that loop or have a place, and so must follow their scene.
        self._followers: list[Voice] = []
        self._music: _Music | None = None
        self._music_track: Track | None = None
        self._music_source: Sound | Path | None = None
        self._volumes = {"volume": 1.0, "music_volume": 1.0, "effects_volume": 1.0}
        self._muted = False
        self._silences = 0

    def __getstate__(self) -> dict[str, Any]:
        kept = "_assets", "_history", "_music", "_muted", "_volumes"
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Audio.__init__(self, state["_assets"])
        vars(self).update(state)
        self._music = self._music and _Music(*self._music)
        self._set_gains()

    def play(
        self,
        name: str,
        volume: float = 1.0,
        pitch: float = 1.0,
        pan: float = 0.0,
        *,
        at: Entity | VecLike | None = None,
        reach: float | None = None,
        loop: bool = False,
        fade: float = 0.0,
    ) -> Voice:
        """Play an effect. A `pitch` of 2 is an octave up; `pan` is from -1, left, to 1, right.

        Args:
            at: A point in the world, or an entity to follow. It is heard from the scene's camera.
            reach: The metres from the camera at which it is silent; by default 1.5 views' widths.
            loop: Repeat it until it is stopped, its entity is despawned or its scene closes.
            fade: The seconds over which it fades in.
        """
        fade, scenes = checks.non_negative(fade, "fade"), self._scenes()
        track = Track(self._assets._samples(name), "effects", checks.flag(loop, "loop"), 0.0)
        track.fade(1.0, fade)
        voice = Voice(track, scenes[-1] if scenes else None, at, reach)
        voice.volume, voice.pitch, voice.pan = checks.non_negative(volume, "volume"), pitch, pan
        if self._silences:
            return voice
        self._history.append(name)
        voice._follow(scenes)
        # What is out of reach must not cut short something that can be heard.
        if loop or not (self._muted or voice._distance_gain == 0):
            self._mixer.add(track)
            if loop or at is not None:
                self._followers.append(voice)
        return voice

    def music(
        self, name: str | None, volume: float = 1.0, *, fade: float = 0.0, loop: bool = True
    ) -> None:
        """Play a sound in place of the last one; None stops it. The same name carries on.

        The change, of tune or of volume, is spread over `fade` seconds.
        """
        volume, fade = checks.non_negative(volume, "volume"), checks.non_negative(fade, "fade")
        music = None if name is None else _Music(name, volume, checks.flag(loop, "loop"))
        self._update_music(music, fade)
        if name is not None and not self._silences:
            self._history.append(name)

    @property
    def muted(self) -> bool:
        """Whether everything is silenced."""
        return self._muted

    @muted.setter
    def muted(self, value: bool) -> None:
        self._muted = checks.flag(value, "muted")
        self._set_gains()

    @property
    def volume(self) -> float:
        """The master volume, from 0 to 1."""
        return self._volumes["volume"]

    @volume.setter
    def volume(self, value: float) -> None:
        self._set_volume("volume", value)

    @property
    def music_volume(self) -> float:
        """The volume of all music, from 0 to 1."""
        return self._volumes["music_volume"]

    @music_volume.setter
    def music_volume(self, value: float) -> None:
        self._set_volume("music_volume", value)

    @property
    def effects_volume(self) -> float:
        """The volume of all effects, from 0 to 1."""
        return self._volumes["effects_volume"]

    @effects_volume.setter
    def effects_volume(self, value: float) -> None:
        self._set_volume("effects_volume", value)

    def _set_volume(self, name: str, value: float) -> None:
        # Clamped, not refused: eases overshoot on purpose.
        self._volumes[name] = min(max(checks.number(value, name), 0.0), 1.0)
        self._set_gains()

    def _set_gains(self) -> None:
        master = 0.0 if self._muted else self.volume
        self._mixer.gains = {
            "effects": master * self.effects_volume,
            "music": master * self.music_volume,
        }

    def _update_music(self, music: _Music | None, fade: float) -> None:
        old, new, source = self._music_track, None, None
        if music is not None:
            source = self._assets.sound(music.name)
            if old is not None and (self._music_source, old.loop) == (source, music.loop):
                if music != self._music:
                    old.fade(music.volume, fade)
                    self._music = music
                return
            new = Track(self._assets._samples(music.name), "music", music.loop, 0.0)
            new.fade(music.volume, fade)
        if old is not None:
            old.stop(fade)
        if new is not None:
            self._mixer.add(new)
        self._music, self._music_track, self._music_source = music, new, source

    @contextmanager
    def _silenced(self) -> Iterator[None]:
        """Start no effects, while ticks that were heard already are run again."""
        self._silences += 1
        try:
            yield
        finally:
            self._silences -= 1

    def _tick(self) -> None:
        self._mixer.drop_finished()
        if self._followers:
            scenes = self._scenes()
            self._followers = [voice for voice in self._followers if not voice._track.done]
            for voice in self._followers:
                voice._follow(scenes)
        while self._assets._reloaded_sounds:
            if self._assets._reloaded_sounds.pop() == self._music_source:
                self._music_source = None
                self._update_music(self._music, 0.0)
        if self._mixer.errors:
            warnings.warn(str(self._mixer.errors.popleft()), EcsphysWarning, stacklevel=2)

    def _open(self, null: bool = False) -> None:
        """Start the device, if there is one. A `null` device mixes in real time, unheard."""
        if self._speakers is None:
            self._update_music(self._music, 0.0)
            self._speakers = open_speakers(self._mixer, null)

    def _close(self) -> None:
        if self._speakers is not None:
            self._speakers.close()
        self._speakers = self._music_track = None
        self._mixer.tracks, self._followers = (), []
