"""Records a session as an animated GIF."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from ecsphys.errors import InvalidValueError
from ecsphys.files import replace_file

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecsphys.app.session import Session

LONGEST_SIDE = 640

# In hundredths of a second, as the format counts: 20 frames a second, and the longest delay.
_DELAY, _LONGEST_DELAY = 5, 0xFFFF


class Gif:
    """Frames follow game time, so a slow machine makes the same film.

    Each is packed as it comes, and only where it differs from the last, so a long run stays small.
    """

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._last: Image | None = None
        self._waiting: tuple[Image, tuple[int, int]] | None = None
        """The last frame's changed part and its place. Its delay is not known yet."""
        self._clock = 0.0
        self._shown_at = self._due = 0

    def follow(self, session: Session) -> None:
        def after_tick() -> None:
            game = session.game
            # Ticks that are silenced are being run again, and have been filmed.
            if game.scenes and not game.audio._silences:
                if self._clock >= self._due - 1e-6:
                    self.add(session)
                self._clock += 100 * game.dt / game.time_scale

        session.after_tick.append(after_tick)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes nothing if the game failed before it had a picture."""
        if self._last is None:
            return
        self._pack(max(round(self._clock), self._shown_at + _DELAY))
        try:
            replace_file(path, b"".join([*self._packed, b";"]))
        except OSError as error:
            raise InvalidValueError(f"Cannot write the GIF {path}: {error}.") from error

    def add(self, session: Session) -> None:
        from PIL import GifImagePlugin, Image, ImageChops

        if self._last is not None and not session.game.scenes:
            return
        # Browsers slow down a frame that is shorter than two hundredths.
        now = max(round(self._clock), self._shown_at + 2 * bool(self._last))
        size = session.game.size
        self._due = now + _DELAY
        if self._last is None:
            width, height = size * min(LONGEST_SIDE / max(size), 1.0)
            picture = session.picture((max(round(width), 1), max(round(height), 1)))
            box: tuple[int, int, int, int] | None = (0, 0, *picture.size)
            self._packed += GifImagePlugin.getheader(
                Image.new("P", picture.size), info={"loop": 0}
            )[0]
        else:
            picture = session.picture(self._last.size)
            box = ImageChops.difference(picture, self._last).getbbox()
            if now - self._shown_at > _LONGEST_DELAY // 2:
                box = box or (0, 0, 1, 1)
        if box is not None:
            self._pack(now)
            self._last, self._shown_at = picture, now
            self._waiting = picture.crop(box).quantize(method=Image.Quantize.MEDIANCUT), box[:2]

    def _pack(self, until: int) -> None:
        from PIL import GifImagePlugin

        waiting, self._waiting = self._waiting, None
        if waiting is not None:
            (part, place), milliseconds = waiting, 10 * (until - self._shown_at)
            data = GifImagePlugin.getdata(
                part, place, duration=milliseconds, disposal=1, include_color_table=True
            )
            self._packed.append(b"".join(data))
