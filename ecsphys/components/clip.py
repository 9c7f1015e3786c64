"""Frames that each have their own length."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, overload

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.saved_classes import saved_by_name


@saved_by_name
@dataclass(frozen=True)
class Clip(Sequence[str]):
    """Image names with their timing, to give to an `Animation` in place of a plain list.

    `durations` has the seconds of each frame; without them the animation's `fps` is used. A clip
    that does not `loop` stops on its last frame, whatever the animation's `loop`.
    """

    frames: Sequence[str]
    durations: Sequence[float] = ()
    loop: bool = True

    def __post_init__(self) -> None:
        frames = _names(self.frames, "Clip.frames")
        if not isinstance(self.durations, Iterable):
            raise InvalidTypeError(
                f"Clip.durations must be a list of seconds, not {self.durations!r}."
            )
        durations = tuple(checks.positive(each, "Clip.durations") for each in self.durations)
        if len(durations) not in (0, len(frames)):
            raise InvalidValueError(
                f"Clip has {len(frames)} frames and {len(durations)} durations; give one for each."
            )
        loop = checks.flag(self.loop, "Clip.loop")
        vars(self).update(frames=frames, durations=durations, loop=loop)

    @cached_property
    def _ends(self) -> tuple[float, ...]:
        """The time at which each frame ends."""
        return tuple(accumulate(self.durations))

    def __len__(self) -> int:
        return len(self.frames)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        return self.frames[index]


def frames_or_clip(value: Any, name: str) -> Sequence[str]:
    """Check an animation's frames. A clip is made anew, since one from a save is unchecked."""
    if isinstance(value, Clip):
        return Clip(value.frames, value.durations, value.loop)
    return _names(value, name)


def _names(value: Any, name: str) -> tuple[str, ...]:
    frames = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (None,)
    if not all(isinstance(frame, str) for frame in frames):
        raise InvalidTypeError(f"{name} must be a list of image names, not {value!r}.")
    if not frames:
        raise InvalidValueError(f"{name} must hold at least one image name.")
    return frames
