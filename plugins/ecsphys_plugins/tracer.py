"""A log of the pipeline: each hook that a step calls, in order, with what it was told."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import ecsphys as ep

__all__ = ["Event", "Tracer"]


class Event(NamedTuple):
    hook: str
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        return " ".join([self.hook, *map(_describe, self.arguments)])


def _listeners(note: Callable[..., None]) -> dict[str, Callable[..., None]]:
    """A function for each set of arguments, under the names of the hooks that have it."""
    return {
        "step_begin collisions_updated step_solved step_end": lambda: note(),
        "pre_solve post_solve contact_begin contact_persist contact_end sensor_begin sensor_end": (
            lambda contact: note(contact)
        ),
        "filter_pair filter_toi_pair": lambda a, b: note(a, b),
        "filter_penetration": lambda a, b, penetration: note(a, b, penetration),
        "filter_manifold": lambda a, b, manifold: note(a, b, manifold),
        "time_of_impact": lambda impact: note(impact),
        "body_outside body_sleep body_wake joint_broken joint_destroyed body_destroyed": (
            lambda entity: note(entity)
        ),
    }


HOOKS = tuple(hook for hooks in _listeners(print) for hook in hooks.split())


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr)


class Tracer:
    """Writes out each step's events, and keeps the last step's in `events`.

    `only` names the hooks to follow; the others cost nothing. A step shows the first `most` calls
    of each hook and counts the rest. With `write=None` nothing is written.
    """

    def __init__(
        self,
        write: Callable[[str], object] | None = _to_stderr,
        *,
        only: Iterable[str] = HOOKS,
        most: int = 5,
    ) -> None:
        self.write, self.most = write, ep.checks.integer(most, "most", 1)
        self.events: list[Event] = []
        self._only = (only,) if isinstance(only, str) else tuple(only)
        for hook in self._only:
            setattr(self, hook, self._listener(ep.checks.choice(hook, "hook", HOOKS)))

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy needs listeners of its own, which write to its own list.
        return partial(Tracer, only=self._only, most=self.most), (self.write,)

    def _listener(self, hook: str) -> Callable[..., None]:
        choices = _listeners(lambda *arguments: self.events.append(Event(hook, arguments)))
        return ep.hookimpl(next(f for hooks, f in choices.items() if hook in hooks.split()))

    @ep.hookimpl(specname="step_begin", tryfirst=True)
    def _start(self) -> None:
        self.events = []

    @ep.hookimpl(specname="step_end", trylast=True)
    def _finish(self, world: ep.World) -> None:
        if self.write is None or not self.events:
            return
        lines, seen = [f"step {world.step_count}"], Counter[str]()
        totals = Counter(event.hook for event in self.events)
        for event in self.events:
            seen[event.hook] += 1
            if seen[event.hook] <= self.most:
                lines.append(f"  {event}")
            elif seen[event.hook] == self.most + 1:
                lines.append(f"  {event.hook} and {totals[event.hook] - self.most} more")
        self.write("\n".join(lines))


def _describe(value: Any) -> str:
    if isinstance(value, ep.Contact):
        details = f"impulse {value.normal_impulse:.3g}" if value.touching else "apart"
        return f"{value.a!r} {value.b!r} {value.reason or details}"
    if isinstance(value, ep.Fixture):
        return repr(value.entity or value)
    if isinstance(value, ep.Penetration):
        return f"depth {value.depth:.3g}"
    if isinstance(value, ep.Manifold):
        return "at " + ", ".join(f"({p.point.x:.3g}, {p.point.y:.3g})" for p in value.points)
    if isinstance(value, ep.TimeOfImpact):
        return f"{value.a!r} {value.b!r} at {value.fraction:.3g} of the step"
    return repr(value)
