"""A game's files: where they are, which have changed, and which modules came from them."""

from __future__ import annotations

import importlib
import linecache
import sys
import sysconfig
import threading
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from queue import SimpleQueue

from ecsphys.errors import StateError

# An editor's save is several events. In milliseconds: the calm that ends one, and its most.
_CALM, _LONGEST_SAVE = 50, 500


class FileWatch:
    """Gathers the changes under some folders, on a thread for each."""

    def __init__(self) -> None:
        try:
            import watchfiles
        except ImportError:
            raise StateError(
                '--watch needs watchfiles, which the extra "watch" brings: pip install watchfiles.'
            ) from None
        self._watch = watchfiles.watch
        self._threads: dict[Path, threading.Thread] = {}
        self._found: SimpleQueue[Path | Exception] = SimpleQueue()
        self._stop = threading.Event()

    def add(self, place: Path) -> None:
        """Returns once the watch has begun, so that no later change is missed."""
        if place.exists() and not any(map(place.is_relative_to, self._threads)):
            begun = threading.Event()
            thread = threading.Thread(target=self._gather, args=(place, begun), daemon=True)
            self._threads[place] = thread
            thread.start()
            begun.wait()

    def take(self) -> set[Path]:
        """The files that have changed since the last call."""
        changed = set()
        while not self._found.empty():
            if isinstance(found := self._found.get(), Exception):
                raise StateError(f"Cannot watch the game's files: {found}") from found
            changed.add(found)
        return changed

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads.values():
            thread.join()

    def _gather(self, place: Path, begun: threading.Event) -> None:
        try:
            for changes in self._watch(
                place,
                step=_CALM,
                debounce=_LONGEST_SAVE,
                stop_event=self._stop,
                rust_timeout=_CALM,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                begun.set()
                for _, name in changes:
                    self._found.put(Path(name).resolve())
        except Exception as error:
            self._found.put(error)
        finally:
            begun.set()


class Modules:
    """The modules that a game has imported from its own folder, as against libraries."""

    def __init__(self, home: Path) -> None:
        self._home = home
        # A virtual environment may be inside the game's folder, and so may ecsphys itself.
        apart = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
        places = (Path(each).resolve() for each in (*apart, str(Path(__file__).parents[2])))
        self._apart = [place for place in places if not home.is_relative_to(place)]

    def files(self) -> dict[str, Path]:
        """By the module's name."""
        found = {}
        for name, module in sys.modules.copy().items():
            file = getattr(module, "__dict__", {}).get("__file__")
            if name != "__main__" and isinstance(file, str) and file.endswith(".py"):
                path = Path(file).resolve()
                if path.is_relative_to(self._home) and not any(
                    map(path.is_relative_to, self._apart)
                ):
                    found[name] = path
        return found

    def forget(self, changed: set[Path]) -> None:
        """So that the next import reads each anew."""
        for name in self.files():
            del sys.modules[name]
        # Cached bytecode is trusted if the size and the whole second of the change are the same.
        for path in changed:
            if path.suffix == ".py":
                with suppress(OSError):
                    Path(cache_from_source(path)).unlink()
        importlib.invalidate_caches()
        linecache.checkcache()
