"""Widgets that hold a value: their own, or one that lives in the game."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableMapping
from typing import Any, Generic, TypeVar

from ecsphys import checks
from ecsphys.app.widgets.base import SMALL, Widget, handler, margined
from ecsphys.app.widgets.brush import Box, Brush, Surface, square
from ecsphys.errors import InvalidTypeError, InvalidValueError, unknown_name

T = TypeVar("T")

Link = tuple[Any, str]
"""An object and the name of its attribute, or a dict and its key."""


class Valued(Widget, Generic[T]):
    _focusable = True

    def __init__(
        self, label: str, value: T, link: Link | None, on_change: Callable[[T], Any] | None
    ) -> None:
        super().__init__(label)
        self.on_change = handler(on_change, "on_change", "value")
        """Called with the new value when the player changes it."""
        link = ({}, "value") if link is None else link
        if not (isinstance(link, tuple) and len(link) == 2 and isinstance(link[1], str)):
            raise InvalidTypeError(
                f"link is an object or dict and a name, like (game.audio, 'volume'), not {link!r}."
            )
        self._owner: Any = link[0]
        self._name = link[1]
        self._default = self._checked(value)
        if isinstance(self._owner, MutableMapping):
            self._owner.setdefault(self._name, self._default)
        elif not hasattr(self._owner, self._name):
            public = (name for name in dir(self._owner) if not name.startswith("_"))
            raise unknown_name(f"attribute of {type(self._owner).__name__}", self._name, public)

    @property
    def value(self) -> T:
        """What it shows. Assigning to it does not call `on_change`."""
        owner, name = self._owner, self._name
        value = owner.get(name) if isinstance(owner, MutableMapping) else getattr(owner, name)
        try:
            return self._checked(value)
        except (TypeError, ValueError):
            # Preferences may be left over from an older version of the game.
            return self._default

    @value.setter
    def value(self, value: T) -> None:
        if isinstance(self._owner, MutableMapping):
            self._owner[self._name] = self._checked(value)
        else:
            setattr(self._owner, self._name, self._checked(value))

    def _checked(self, value: Any) -> T:
        raise NotImplementedError

    def _change(self, value: T) -> None:
        if value != self.value:
            self.value = value
            if self.on_change is not None:
                self.on_change(value)


class Toggle(Valued[bool]):
    """A switch. With `link`, it shows and sets an attribute or a dict's entry."""

    def __init__(
        self,
        label: str,
        value: bool = False,
        *,
        link: Link | None = None,
        on_change: Callable[[bool], Any] | None = None,
    ) -> None:
        super().__init__(label, value, link, on_change)

    def _checked(self, value: Any) -> bool:
        return checks.flag(value, self.label)

    def _press(self, on: Surface) -> None:
        self._change(not self.value)

    def _control(self, on: Surface, box: Box) -> Box:
        inner, height = margined(on, box), on.theme.row_height * 0.56
        return inner.split(inner.width - 1.9 * height)[1].band(height)

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        track, theme = self._row(brush, box, focused), brush.theme
        round_ = track.height if theme.radius else 0.0
        brush.rect(track, theme.accent if self.value else brush.hollow, round_)
        knob = square(track.inset(track.height / 2).at(float(self.value)), track.height * 0.76)
        brush.rect(knob, theme.accent_text if self.value else theme.dim_text, round_)


class Slider(Valued[float]):
    """A number from `low` to `high`, in twentieths unless `step` is given.

    `format` turns it into text, as in `"{} m/s"`. By default, 0 to 1 shows as a percentage.
    """

    _sideways = True

    def __init__(
        self,
        label: str,
        value: float | None = None,
        *,
        low: float = 0.0,
        high: float = 1.0,
        step: float | None = None,
        format: str | None = None,
        link: Link | None = None,
        on_change: Callable[[float], Any] | None = None,
    ) -> None:
        if checks.number(low, "low") >= checks.number(high, "high"):
            raise InvalidValueError(f"Slider {label!r} needs low below high, not {low} and {high}.")
        self._low, self._high = low, high
        self._stride = (high - low) / 20 if step is None else step
        checks.positive(self._stride, "step")
        self._format = format or ("{:.0%}" if (low, high) == (0, 1) else "{:g}")
        try:
            self._format.format(low)
        except (ValueError, LookupError, AttributeError) as error:
            raise InvalidValueError(f"format is like '{{:.1f}} m', not {format!r}.") from error
        super().__init__(label, low if value is None else value, link, on_change)

    def _checked(self, value: Any) -> float:
        checks.number(value, self.label)
        within: float = min(max(value, self._low), self._high)
        return within

    def _snapped(self, value: float) -> float:
        """The nearest notch. Whole numbers stay whole, and 0.1 + 0.2 is 0.3."""
        notch = self._low + round((value - self._low) / self._stride) * self._stride
        notch = notch if isinstance(notch, int) else round(notch, 12)
        return self._high if self._high - value < abs(notch - value) else self._checked(notch)

    def _step(self, on: Surface, by: int) -> None:
        near = self._snapped(self.value)
        beyond = (near - self.value) * by > 1e-9 * self._stride
        # Three quarters of a stride reaches the next notch even from an end that is not on one.
        self._change(near if beyond else self._snapped(near + 0.75 * by * self._stride))

    def _track(self, on: Surface, box: Box) -> Box:
        control = self._control(on, box)
        return control.split(max(control.width - 3 * on.theme.text_size, 25))[0].inset(12)

    def _click(self, on: Surface, box: Box) -> None:
        self._held = self._track(on, box).inset(-24).holds(on.mouse)
        self._drag(on, box)

    def _drag(self, on: Surface, box: Box) -> None:
        if self._held:
            track = self._track(on, box)
            share = min(max((on.mouse.x - track.left) / track.width, 0.0), 1.0)
            self._change(self._snapped(self._low + share * (self._high - self._low)))

    def _share(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low)

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        theme, control = brush.theme, self._row(brush, box, focused)
        track, share = self._track(brush, box).band(8), self._share(self.value)
        brush.rect(track, brush.hollow, theme.radius)
        brush.rect(track._replace(width=track.width * share), theme.accent, theme.radius)
        brush.rect(square(track.at(share), theme.row_height * 0.42), theme.text, theme.radius)
        figure = control.split(track.right + 18 - control.left)[1]
        text = self._format.format(self.value)
        brush.line(text, figure, theme.text_size * 0.8, theme.dim_text, "right")


class Choice(Valued[Any]):
    """One of several `options`: a list of values, or a dict from captions to values."""

    _sideways = True

    def __init__(
        self,
        label: str,
        options: Iterable[Any] | Mapping[str, Any],
        value: Any = None,
        *,
        link: Link | None = None,
        on_change: Callable[[Any], Any] | None = None,
    ) -> None:
        if isinstance(options, str | set | frozenset) or not isinstance(options, Iterable):
            raise InvalidTypeError(f"Choice {label!r} takes a list or a dict, not {options!r}.")
        self._values = list(options.values() if isinstance(options, Mapping) else options)
        self._captions = list(map(str, options if isinstance(options, Mapping) else self._values))
        if not self._values:
            raise InvalidValueError(f"Choice {label!r} needs at least one option.")
        unset = value is None and None not in self._values
        super().__init__(label, self._values[0] if unset else value, link, on_change)

    def _checked(self, value: Any) -> Any:
        if value not in self._values:
            raise InvalidValueError(f"{self.label} is one of {self._values}, not {value!r}.")
        return value

    def _step(self, on: Surface, by: int) -> None:
        self._change(self._values[(self._values.index(self.value) + by) % len(self._values)])

    def _press(self, on: Surface) -> None:
        self._step(on, 1)

    def _click(self, on: Surface, box: Box) -> None:
        control = self._control(on, box)
        self._step(on, -1 if control.left - 12 <= on.mouse.x < control.at(0.33).x else 1)

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        theme, control = brush.theme, self._row(brush, box, focused)
        size, ink = theme.text_size * SMALL, theme.accent if focused else theme.dim_text
        for side in (-1, 1):
            brush.arrow(control.inset(10).at((side + 1) / 2), side * size * 0.32, 0, ink)
        caption = self._captions[self._values.index(self.value)]
        brush.line(caption, control.inset(26), size, theme.text, "center", bold=True)
