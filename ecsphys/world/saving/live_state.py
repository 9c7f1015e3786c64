"""The state of a plugin that is more than plain data, as that of a scene's scripts is."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple


class StandIn(NamedTuple):
    """What a file holds in place of an object that is not data."""

    data: Any
    """An instance of a dataclass that is `saved_by_name`."""
    label: str = ""
    """What an error is to call the object, if something in it cannot be saved."""


class LiveState(ABC):
    """What `save_state` may return. A snapshot keeps it as it is, and gives it to `load_state`."""

    @abstractmethod
    def check_restore(self) -> None:
        """Raise if the world cannot go back to this moment now. Nothing has changed yet."""

    @abstractmethod
    def before_restore(self) -> None:
        """The world is about to go back to this moment."""

    @abstractmethod
    def data(self) -> Any:
        """What a file is to hold, and `load_state` to get from it."""

    @abstractmethod
    def stand_in(self, value: Any) -> StandIn | None:
        """Asked of each object that `data` leads to, and that the file does not hold already."""
