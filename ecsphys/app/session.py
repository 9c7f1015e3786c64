"""One playing of a game, by a person, an autoplay or a recording, with a window or without."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from ecsphys.app import options
from ecsphys.errors import InvalidValueError, StateError
from ecsphys.files import replace_file
from ecsphys.gameplay.director import Director
from ecsphys.gameplay.recording import Recorder, Recording, options_of
from ecsphys.gameplay.waitable import run_all

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecsphys.app.frame import FrameBuilder
    from ecsphys.app.game import Game
    from ecsphys.app.scene import Scene
    from ecsphys.gameplay.events import Events
    from ecsphys.gameplay.input import Input
    from ecsphys.gameplay.scripts import Script
    from ecsphys.render.painter import Painter
    from ecsphys.world.world import World

# A longer frame slows the game down, rather than making it catch up and fall further behind.
LONGEST_FRAME = 0.1

# Changed options are written this often, as well as at the end, so that a crash loses little.
TICKS_BETWEEN_SAVES = 120


class Session:
    """Starts a game, ticks it, records its input, and closes it."""

    def __init__(
        self,
        game: Game,
        *,
        isolated: bool = False,
        replay: Recording | None = None,
        record: bool = False,
        own_options: bool = False,
        trial: bool = False,
    ) -> None:
        """`isolated` gives the game an empty save folder, so that the run can be repeated.

        `own_options` keeps the player's bindings and volumes even then. A replay has those of its
        recording. The input is kept only with `record`, since it grows for as long as play lasts.
        A `trial` changes nothing of the player's, so each begins alike: it has copies of the saves.
        """
        self.game = game
        self.painter: Painter | None = None
        """The window's, while there is one."""
        self.after_tick: list[Callable[[], None]] = []
        self._offscreen_painter: Painter | None = None
        self._replay = replay
        self._autoplay: Script | None = None
        self._director = Director(_TopScene(game))
        self._accumulator = 0.0  # in ticks
        self._folder: TemporaryDirectory[str] | None = None
        if game._started:
            raise StateError(f"{game.title} has been played already; make a new Game.")
        if replay is not None:
            if replay.title != game.title:
                raise InvalidValueError(f"That is a recording of {replay.title}, not {game.title}.")
            if replay.seed != game.seed:
                game.seed = replay.seed
        self._options: options.OptionsFile | None = None
        if replay is not None:
            if (recorded := options_of(replay)) is not None:
                options.apply(game, recorded, "the recording")
            game._menus_overflow = recorded is None
        elif own_options or not isolated:
            with suppress(OSError):  # With no home to keep them in, the game still starts.
                folder = game._save_folder or game._players_folder()
                self._options = options.OptionsFile(game, folder)
        self._recorder = Recorder(game.title, game.seed, options.gather(game), replay, record)
        if trial:
            self._options = None
        if isolated or trial or replay is not None:
            self._folder = TemporaryDirectory(prefix="ecsphys-saves-")
            if not isolated and replay is None:
                with suppress(FileNotFoundError):
                    shutil.copytree(game._players_folder(), self._folder.name, dirs_exist_ok=True)
            game._save_folder = Path(self._folder.name)
        try:
            game.audio._scenes = lambda: game.scenes
            game._start()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        game = self.game
        steps = [self._director.close, game.quit, game.audio._close, game._close]
        if self._folder is not None:
            steps.append(self._folder.cleanup)
        run_all([*steps, self._keep_options, self._close_painter])

    def _keep_options(self) -> None:
        if self._options is not None:
            self._options.save()
        else:
            options.gather(self.game)  # A test should find what could not be kept.

    def play_unheard(self) -> None:
        """Mix the sound on a null device, which keeps time as a real one does."""
        self.game.audio._open(null=True)

    @property
    def sounds(self) -> list[str]:
        """The names of those played lately."""
        return list(self.game.audio._history)

    def start_autoplay(self) -> Script:
        if self.game.autoplay is None:
            raise StateError(f"{self.game.title} has no autoplay; give one to Game(autoplay=...).")
        # Two autoplays would fight over the input.
        self._director.close()
        self._autoplay = self._director.start(self.game.autoplay(self.game), None)
        return self._autoplay

    @property
    def autoplaying(self) -> bool:
        return self._autoplay is not None

    @property
    def scripted(self) -> bool:
        """Whether the input comes from an autoplay or a recording, and not from devices."""
        return self._replay is not None or self._autoplay is not None

    @property
    def over(self) -> bool:
        """Whether the game has quit, or its autoplay or recording has run out."""
        return (
            self.game._quitting
            or (self._autoplay is not None and self._autoplay.done)
            or (self._replay is not None and self._recorder.ticks >= self._replay.ticks)
        )

    def tick(self) -> None:
        game = self.game
        if game._quitting:
            raise StateError(f"{game.title} has quit.")
        self._recorder.begin_tick(game.input)
        self._tick_scene()
        game._change_scenes()
        game.audio._tick()
        if self._autoplay is not None and not game._quitting:
            self._director.advance(game.dt)
        if self._recorder.ticks % TICKS_BETWEEN_SAVES == 0:
            self._keep_options()
        for observer in self.after_tick:
            observer()

    def rewind(self, ticks: int) -> None:
        """The game has been put back to where it was after this many ticks."""
        self._recorder.rewind(self.game.input, ticks)

    def _tick_scene(self) -> None:
        game = self.game
        if game._transition is not None:
            game._transition.advance(game.dt)
            if game._transition.over:
                game._transition = None
        if game._transition is None or not game._transition.hides_scene:
            game.scene._tick()
        if game._transition is not None and not game._transition.begun:
            game._transition.begin(self.frame_builder.scenes())

    def advance(self, elapsed: float) -> float:
        """Run the ticks that `elapsed` real seconds are worth. Returns the fraction left over."""
        dt = self.game.dt
        self._accumulator += min(elapsed, max(LONGEST_FRAME, dt)) * self.game.time_scale / dt
        while self._accumulator >= 1 - 1e-9 and not self.over:
            self._accumulator -= 1
            self.tick()
        return min(max(self._accumulator, 0.0), 1.0)

    @property
    def recording(self) -> Recording:
        """The input so far."""
        if not self._recorder.keep:
            raise StateError("This session keeps no input; start it with record=True.")
        return self._recorder.recording(self.state_hash())

    @property
    def input_so_far(self) -> Recording:
        """With no hash, so that it can be had from a game that has failed."""
        return self._recorder.recording("")

    @property
    def ticks(self) -> int:
        """How many ticks it has run, without any that the game ran again after a rollback."""
        return self._recorder.ticks

    def state_hash(self) -> str:
        """The scenes' names and the hashes of their worlds."""
        return " ".join(
            scene.name + ("" if scene._world is None else f":{scene._world.state_hash()}")
            for scene in self.game.scenes
        )

    @cached_property
    def frame_builder(self) -> FrameBuilder:
        from ecsphys.app.frame import FrameBuilder

        return FrameBuilder(self.game)

    def picture(self, size: tuple[int, int]) -> Image:
        """The picture now, in this many pixels."""
        steps, painter = self.frame_builder.build(), self.painter
        if painter is None:
            from ecsphys.render.context import offscreen

            offscreen().switch_to()
            from ecsphys.render.painter import Painter

            painter = self._offscreen_painter
            painter = self._offscreen_painter = painter or Painter(self.frame_builder.atlas)
            painter.pixel_art = self.game.pixel_art
        return painter.capture(steps, size)

    def _close_painter(self) -> None:
        painter, self._offscreen_painter = self._offscreen_painter, None
        if painter is not None:
            from ecsphys.render.context import offscreen

            offscreen().switch_to()
            painter.close()

    def screenshot(self, path: str | PathLike[str] | None = None) -> Image:
        """The picture now, one pixel to a HUD unit."""
        image = self.picture((int(self.game.size.x), int(self.game.size.y)))
        if path is not None:
            try:
                encoded = io.BytesIO()
                encoded.name = os.fspath(path)  # Pillow takes the format from this.
                image.save(encoded)
                replace_file(path, encoded.getvalue())
            except (OSError, ValueError) as error:
                raise InvalidValueError(f"Cannot save a screenshot as {path}: {error}.") from error
        return image


class _TopScene:
    """An autoplay outlives scenes: it has the game's clock, and watches whichever is on top."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @property
    def time(self) -> float:
        return self._game.time

    @property
    def input(self) -> Input:
        return self._game.input

    @property
    def _scene(self) -> Scene:
        return self._game.scene

    @property
    def _events(self) -> Events:
        return self._game.scene._events

    @property
    def world(self) -> World:
        return self._game.scene.world
