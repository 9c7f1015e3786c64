"""Readers for the kinds of file that ecsphys does not know."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecsphys.errors import EcsphysError, InvalidTypeError, InvalidValueError


class Loaders:
    """Each suffix's loader, and what they have read."""

    def __init__(self) -> None:
        self.by_suffix: dict[str, Callable[[Path], Any]] = {}
        self._loaded: dict[Path, Any] = {}

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The longest first, so that ".level.json" comes before ".json"."""
        return tuple(sorted(self.by_suffix, key=len, reverse=True))

    def add(self, suffix: str, loader: Callable[[Path], Any]) -> None:
        if not isinstance(suffix, str) or not callable(loader):
            raise InvalidTypeError(
                f"add_loader takes a suffix and a function of a path, not {suffix!r}, {loader!r}."
            )
        if not suffix.startswith(".") or len(suffix) < 2 or {"/", "\\"} & set(suffix):
            raise InvalidValueError(f'A suffix is written like ".svg", not {suffix!r}.')
        suffix = suffix.lower()
        if self.by_suffix.get(suffix) != loader:
            self.by_suffix[suffix] = loader
            for path in [each for each in self._loaded if self.suffix_of(each) == suffix]:
                del self._loaded[path]

    def suffix_of(self, path: Path) -> str | None:
        return next((each for each in self.suffixes if path.name.lower().endswith(each)), None)

    def load(self, path: Path) -> Any:
        if (path := path.resolve()) not in self._loaded:
            self._loaded[path] = self.read(path)
        return self._loaded[path]

    def read(self, path: Path) -> Any:
        if (suffix := self.suffix_of(path)) is None:
            known = ", ".join(sorted(self.by_suffix)) or "none"
            raise InvalidValueError(
                f"No loader reads {path.name} (there are: {known}); see assets.add_loader."
            )
        try:
            return self.by_suffix[suffix](path)
        except EcsphysError:
            raise
        except Exception as error:
            raise InvalidValueError(
                f"The {suffix} loader cannot read {path}: {error!r}."
            ) from error

    def reload(self, path: Path) -> bool:
        """Read a file again, if it was in use. If it is now bad, this raises and the old stays."""
        if path in self._loaded:
            self._loaded[path] = self.read(path)
        return path in self._loaded
