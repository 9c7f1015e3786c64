"""A loop of the engine's around an author's function, compiled as one program."""

import inspect
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, ClassVar

from ecsphys.compiler.arguments import packer_of
from ecsphys.compiler.kinds import Kind, Record, Refusal, hints_of, kind_of
from ecsphys.compiler.routines import Routine, parameters_of, plain_function, positional


class Loop(Routine):
    """Its function's last parameter, `arguments`, is a tuple of the author's own."""

    def __init__(self, function: Any, author: Any, handed: tuple[str, ...]) -> None:
        super().__init__(function, author)
        self._handed = handed

    def read_signature(self) -> tuple[dict[str, Kind], Kind]:
        if len(inspect.signature(self.author).parameters) < len(self._handed):
            raise Refusal(f"Its parameters must begin with ({', '.join(self._handed)}).")
        hints = hints_of(self.python)
        result, _ = kind_of(hints.pop("return")), hints.pop("arguments")
        own = parameters_of(self.author, len(self._handed))
        kinds = {name: kind_of(hint) for name, hint in hints.items()}
        return kinds | {"arguments": Record(tuple, tuple(own), tuple(own.values()))}, result

    def check(self, arguments: Any) -> None:
        """Raise if the author's own arguments are not of their types."""
        packer_of(self.signature[0]["arguments"], "arguments")(arguments, [], [])


class Looped:
    """An author's function, as its decorator leaves it."""

    _HANDED: ClassVar[tuple[str, ...]]
    """The parameters that the engine fills."""

    def __init__(self, function: Callable[..., Any], loop: Callable[[Any], Any]) -> None:
        self.python = function
        """The function as it was written."""
        self._loop = Loop(loop(plain_function(function)), function, self._HANDED)
        own = list(inspect.signature(function).parameters.values())[len(self._HANDED) :]
        self._parameters = inspect.Signature(own)
        update_wrapper(self, function)  # type: ignore[arg-type]

    def prepare(self) -> None:
        """Compile it now, so that a game does not pause for that later."""
        self._loop.prepare()

    def _arguments(self, args: Any, keywords: Any) -> Any:
        return positional(self._parameters, args, keywords)
