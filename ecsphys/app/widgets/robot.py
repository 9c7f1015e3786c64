"""Works a widget by its label, through the input as a player would, so that it is recorded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ecsphys import checks, wait
from ecsphys.app.widgets.base import Widget
from ecsphys.app.widgets.entry import KeyBinding, TextField
from ecsphys.app.widgets.layout import Spot
from ecsphys.app.widgets.panel import Panel
from ecsphys.app.widgets.values import Choice, Slider, Toggle
from ecsphys.errors import InvalidTypeError, InvalidValueError, StateError, unknown_name
from ecsphys.gameplay.input import Change, feed, is_waiting
from ecsphys.gameplay.keys import KEYS, control_of
from ecsphys.geometry.vector import Vec2

if TYPE_CHECKING:
    from ecsphys.app.game import Game

Ticks = Iterator[None]
"""Yields whenever a tick must pass."""

# A speech that goes round for ever must not hang a test.
_MOST_PAGES = 200


async def use(game: Game, label: str, value: Any = None, *, index: int | None = None) -> Any:
    """For an autoplay to await: work a widget by its label, as `Playtest.use` does."""
    job = Job(game, label, value, index)
    for _ in job.ticks():
        await wait.tick()
    return job.widget


@dataclass
class Job:
    game: Game
    label: str
    value: Any
    index: int | None
    widget: Widget | None = None

    def ticks(self) -> Ticks:
        game = self.game
        yield from _drain(game)
        # A dialogue offers its choices only once it, and those before it, have been read.
        for _ in range(_MOST_PAGES * 2):
            unread = any(panel._unread for panel in game.scene._panels.unblocked())
            if not unread or any(spot.widget.label == self.label for _, spot in _spots(game)):
                break
            game.input.move_mouse((0, 0))
            yield from _tap(game, "mouse_left")
        panel, self.widget = _find(game, self.label, self.index)
        hand = _Hand(game, panel, self.widget)
        yield from hand.reach()
        yield from hand.work(self.value)


def _spots(game: Game) -> list[tuple[Panel, Spot]]:
    return [
        (panel, spot)
        for panel in reversed(game.scene._panels.unblocked())
        if not panel._unread
        for spot in panel._lay_out(panel._surface())[1].spots.values()
        if spot.widget._focusable
    ]


def _find(game: Game, label: str, index: int | None) -> tuple[Panel, Widget]:
    spots = _spots(game)
    found = [(panel, spot) for panel, spot in spots if spot.widget.label == label]
    if not found:
        labels = {spot.widget.label for _, spot in spots}
        raise unknown_name(f"widget, in the scene {game.scene.name},", label, labels)
    if index is None and len(found) > 1:
        raise InvalidValueError(
            f"{len(found)} widgets are labelled {label!r}; say which, from index=0."
        )
    panel, spot = found[checks.integer(index or 0, "index", 0, len(found) - 1)]
    if not spot.enabled:
        raise StateError(f"{spot.widget!r} is not enabled, so a player could not work it.")
    return panel, spot.widget


class _Hand:
    def __init__(self, game: Game, panel: Panel, widget: Widget) -> None:
        self.game, self.panel, self.widget = game, panel, widget
        self.on = panel._surface()

    def reach(self) -> Ticks:
        """Scroll it into sight by the lists' bars, from the outermost."""
        for depth in range(len(self._spot.windows)):
            spot = self._spot
            window = spot.windows[depth]
            inner = spot.windows[depth + 1].view if depth + 1 < len(spot.windows) else spot.box
            if (offset := window.offset_showing(inner, 0.0)) != window.offset:
                travel = window.view.height - window.thumb_height
                y = window.view.top + window.thumb_height / 2 + travel * offset / window.excess
                yield from self._click(Vec2(window.bar.at().x, y))

    def work(self, value: Any) -> Ticks:
        widget, box = self.widget, self._spot.box
        if value is None:
            yield from self._click(box.at())
        elif isinstance(widget, Toggle):
            if widget._checked(value) != widget.value:
                yield from self._click(box.at())
        elif isinstance(widget, Slider):
            notch = widget._snapped(widget._checked(value))
            if abs(notch - value) > 1e-6 * widget._stride:
                raise InvalidValueError(f"{widget!r} cannot be {value}; the nearest is {notch}.")
            yield from self._click(widget._track(self.on, box).at(widget._share(value)))
        elif isinstance(widget, Choice):
            yield from self._choose(widget, value)
        elif isinstance(widget, TextField):
            yield from self._type(widget, widget._checked(value))
        elif isinstance(widget, KeyBinding):
            checks.choice(value, "key", KEYS)
            yield from self._click(box.at())
            yield from _tap(self.game, value)
        else:
            raise InvalidTypeError(f"{widget!r} takes no value, such as {value!r}.")

    @property
    def _spot(self) -> Spot:
        return self.panel._lay_out(self.on)[1].spots[self.widget]

    def _choose(self, choice: Choice, value: Any) -> Ticks:
        if value not in choice._values and value in choice._captions:
            value = choice._values[choice._captions.index(value)]
        choice._checked(value)
        for _ in choice._values:
            if choice.value != value:
                yield from self._click(self._spot.box.at(0.95))

    def _type(self, field: TextField, text: str) -> Ticks:
        yield from self._click(self._spot.box.at())
        yield from _tap(self.game, "end")
        for _ in range(len(field.value)):
            yield from _tap(self.game, "backspace")
        self.game.input.type_text(text)
        yield from _tap(self.game, "enter")

    def _click(self, point: Vec2) -> Ticks:
        if not self.game.scene._panels.reaches(self.panel, self.on.to_hud(point)):
            raise StateError(f"Another panel lies over {self.widget!r}, so it cannot be clicked.")
        self.game.input.move_mouse(self.on.to_hud(point))
        yield from _tap(self.game, "mouse_left")


def _tap(game: Game, key: str) -> Ticks:
    """The key itself, even if an action has its name."""
    control = control_of(key if key not in ("shift", "ctrl", "alt") else f"left_{key}")
    feed(game.input, [Change(control, 1.0), Change(control, 0.0)])
    yield from _drain(game)


def _drain(game: Game) -> Ticks:
    while is_waiting(game.input):
        yield
