"""Tweens: attributes that move smoothly to new values."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ecsphys import checks
from ecsphys.components.color import rgba
from ecsphys.ecs.entity import Entity
from ecsphys.errors import DespawnedError, InvalidTypeError, InvalidValueError, unknown_name
from ecsphys.gameplay.waitable import EPSILON, Waitable
from ecsphys.geometry.vector import Vec2
from ecsphys.saved_classes import UNSAVED, saved_by_name

if TYPE_CHECKING:
    from ecsphys.gameplay.director import Director


def _bounce(t: float) -> float:
    """A ball that is dropped, and keeps half its speed at each of three bounces."""
    t *= 2.75
    for apex, reach in ((0.0, 1.0), (1.5, 0.5), (2.25, 0.25)):
        if t < apex + reach:
            return 1 - reach * reach + (t - apex) * (t - apex)
    return 1 - 0.125 * 0.125 + (t - 2.625) * (t - 2.625)


def _elastic(t: float) -> float:
    """Two and a half swings that die away."""
    return 1 - (1 - t) * (1 - t) * (1 - t) * Vec2(1.0, 0.0).rotated(5 * math.pi * t).x


Ease: TypeAlias = Literal["linear", "in", "out", "smooth", "back", "bounce", "elastic"]

EASES: dict[Ease, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "smooth": lambda t: t * t * (3 - 2 * t),
    "back": lambda t: 1 + (t - 1) * (t - 1) * (2.7 * t - 1),
    "bounce": _bounce,
    "elastic": _elastic,
}

Value = float | tuple[float, ...]


@saved_by_name
@dataclass(eq=False, init=False, repr=False)
class Tween(Waitable[None]):
    """Moves attributes of `target` to their goals. Await it to go on when it is done."""

    seconds: float
    ease: Ease
    owner: Entity | None
    done: bool
    """Whether it has arrived or been cancelled."""
    _elapsed: float
    _spans: dict[str, tuple[Value, Value]]
    # A component may hold the handle of one whose target is no part of the world.
    target: object = field(default=None, metadata=UNSAVED)

    def __init__(
        self,
        target: object,
        seconds: float,
        ease: Ease,
        owner: Entity | None,
        goals: dict[str, Any],
    ) -> None:
        if not goals:
            raise InvalidValueError("A tween needs an attribute to move, as in opacity=0.")
        self.target = target
        self.seconds = checks.non_negative(seconds, "seconds")
        self.ease = checks.choice(ease, "ease", EASES)
        self.owner = owner
        self._elapsed = 0.0
        self.done = False
        self._spans = {name: _span(target, name, goal) for name, goal in goals.items()}

    def cancel(self) -> None:
        """Leave the attributes where they are."""
        self.done = True

    def _give_up(self, name: str) -> None:
        self._spans = {other: span for other, span in self._spans.items() if other != name}
        self.done |= not self._spans

    def _over(self, director: Director) -> bool:
        return self.done

    def _advance(self, dt: float) -> None:
        if self.done or (self.owner is not None and not self.owner.alive):
            self.done = True
            return
        self._elapsed += dt
        self.done = self._elapsed >= self.seconds - EPSILON
        fraction = 1.0 if self.done else EASES[self.ease](self._elapsed / self.seconds)
        try:
            for name, (start, goal) in self._spans.items():
                self._move(name, start, goal, fraction)
        except DespawnedError:
            self.done = True
        except BaseException:
            self.done = True
            raise

    def _move(self, name: str, start: Value, goal: Value, fraction: float) -> None:
        # What is drawn between two ticks has a way to tell a move from a jump.
        assign = getattr(type(self.target), "_glide", setattr)
        try:
            assign(self.target, name, _between(start, goal, fraction))
        except ValueError:
            if fraction <= 1:
                raise
            # An overshoot that the attribute cannot take, such as a size below zero.
            assign(self.target, name, _between(start, goal, 1.0))


def _span(target: object, name: str, goal: Any) -> tuple[Value, Value]:
    if not hasattr(target, name):
        if isinstance(target, Entity):
            raise InvalidTypeError(
                f"An entity has no {name!r}; tween a component, such as entity[Transform]."
            )
        known = [attribute for attribute in dir(target) if not attribute.startswith("_")]
        raise unknown_name(f"attribute of {type(target).__name__}", name, known)
    start = getattr(target, name)
    if isinstance(start, Real):
        return float(start), checks.number(goal, name)
    if isinstance(start, tuple) and len(start) == 2:
        return checks.pair(start, name), checks.pair(goal, name)
    if isinstance(start, str) or (isinstance(start, tuple) and len(start) in (3, 4)):
        return rgba(start, name), rgba(goal, name)
    raise InvalidTypeError(
        f"{type(target).__name__}.{name} is {start!r}; a tween moves numbers, vectors and colours."
    )


def _between(start: Any, goal: Any, fraction: float) -> Value:
    if isinstance(start, float):
        return float(start * (1 - fraction) + goal * fraction)
    mixed = [a * (1 - fraction) + b * fraction for a, b in zip(start, goal, strict=True)]
    if len(mixed) == 2:
        return Vec2(*mixed)
    return tuple(min(max(channel, 0.0), 1.0) for channel in mixed)
