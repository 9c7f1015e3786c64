"""A line of dialogue as data, so that it is rewound and saved with the script that awaits it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol

from ecsphys import checks
from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.waits import Wait
from ecsphys.saved_classes import saved_by_name


class Stage(Protocol):
    """A scene, whose panels show the box."""

    _panels: Any


@saved_by_name
@dataclass(eq=False)
class Dialogue(Wait[str | None]):
    """Await it to show a dialogue box. It gives the choice that was made, or None.

    The text is typed out at `speed` characters a second, three lines to a page. `portrait` names an
    image. While the box is open the scene runs on, but hears no action except "pause".
    """

    text: str
    _: KW_ONLY
    speaker: str = ""
    choices: Sequence[str] = ()
    portrait: str | None = None
    speed: float = 45.0
    _reading: Reading = field(default_factory=lambda: Reading(), init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.choices, list | tuple):
            raise InvalidTypeError(f"choices is a list of strings, not {self.choices!r}.")
        for text in (self.text, self.speaker, *self.choices):
            if not isinstance(text, str):
                raise InvalidTypeError(f"A dialogue is made of strings, not {text!r}.")
        self.choices, self.speed = tuple(self.choices), checks.positive(self.speed, "speed")

    def begin(self, scene: Stage) -> None:
        scene._panels.show_dialogue(scene, self)

    def over(self, scene: Stage) -> bool:
        if not self._reading.answered:
            return False
        # It starts afresh, in case it is awaited again.
        self.result, self._reading = self._reading.answer, Reading()
        return True

    def end(self, scene: Stage) -> None:
        scene._panels.hide_dialogue(self)


@saved_by_name
@dataclass
class Reading:
    """How far a dialogue has been read."""

    page: int = 0
    shown: float = 0.0
    selected: int = 0
    answered: bool = False
    answer: str | None = None


def reading(dialogue: Dialogue) -> Reading:
    return dialogue._reading
