"""The world's methods for snapshots, files and copies."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple, Self

from ecsphys.errors import InvalidTypeError, InvalidValueError, SaveError
from ecsphys.storage.store import Store
from ecsphys.world.saving import file
from ecsphys.world.saving.decoding import decode
from ecsphys.world.saving.encoding import encode
from ecsphys.world.saving.image import Image, build, check_plugins, load_plugin_states, take_image
from ecsphys.world.saving.names import Classes
from ecsphys.world.saving.snapshot import Snapshot
from ecsphys.world.saving.tables import Tables
from ecsphys.world.stepping import Stepping, _first_of

# What Python raises when data has the wrong form.
_MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError),
    zlib.error,
)


class _Module(NamedTuple):
    """Stands in for a module, which neither pickle nor deepcopy takes."""

    module: ModuleType

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.module.__name__,)

    def __deepcopy__(self, memo: dict[int, Any]) -> ModuleType:
        return self.module


def _portable(plugin: Any) -> Any:
    return _Module(plugin) if isinstance(plugin, ModuleType) else plugin


class Saving(Stepping):
    @cached_property
    def _tables(self) -> Tables:
        return Tables(self._state)

    def snapshot(self) -> Snapshot:
        """Note all that decides the future, the contents of your own components included."""
        self._check_idle("snapshot")
        return Snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot of this world. Listeners and systems stay as they are.

        Entities and components of that time are the same objects again, and later ones are dead.
        """
        if not isinstance(snapshot, Snapshot):
            raise InvalidTypeError(f"restore takes what snapshot() returned, not {snapshot!r}.")
        self._check_idle("restore")
        if snapshot._world is not self:
            raise InvalidValueError(
                "This snapshot is of another world; copy a world with copy.deepcopy(world)."
            )
        snapshot._restore()
        errors, self._context.errors = self._context.errors, []
        if errors:
            raise _first_of(errors)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world to a file. If that fails, a file that was there is left as it was."""
        target = file.check_path(path)
        self._check_idle("save")
        objects, columns, _ = take_image(self)
        file.write(target, file.pack(encode(objects, self._database), columns))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        components: Iterable[type] = (),
        plugins: Iterable[Any] = (),
    ) -> Self:
        """Make a world from a file. It goes on exactly as the saved one would have.

        `components` are your classes in the file, and `plugins` are like those that the saved
        world had. Add listeners and systems again afterwards.
        """
        source, classes = file.check_path(path), Classes(components)
        world = cls(plugins=plugins)  # type: ignore[call-arg]
        try:
            objects, columns, version = file.read(source)
            image = Image(decode(objects, world._database, classes), columns, version)
            check_plugins(world, image)
            build(world, image)
        except SaveError as error:
            raise type(error)(f"Cannot load {source}: {error}") from None
        except _MALFORMED as error:
            reason = str(error).rstrip(".")[:200]
            raise SaveError(f"Cannot load {source}: it is damaged ({reason}).") from error
        world._announce(image)
        return world

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_idle("copy or pickle")
        members = self._context.plugins._members
        plugins = [(each.name, _portable(each.plugin)) for each in members]
        return type(self), (), (plugins, take_image(self))

    def __setstate__(self, state: tuple[list[tuple[str, Any]], Image]) -> None:
        """Like `load`, this brings plugins along, but not listeners or systems of the game's."""
        named, image = state
        plugins = self._context.plugins
        given = {id(plugin) for _, plugin in named}
        for name, plugin in named:
            # One plugin may have added another.
            if (
                all(m.name != name or id(m.plugin) in given for m in plugins._members)
                and plugin not in plugins
            ):
                plugins._get(plugins.add(plugin)).name = name
        build(self, image)
        self._announce(image)

    def __copy__(self) -> Self:
        # Two worlds cannot share their entities.
        return deepcopy(self)

    def _empty(self) -> None:
        """Make the tables those of a world that has never held anything."""
        if self._database.last_id:
            self._database.clear()
            self._binding.drop_pending_events()
            fresh, pool = Store(), self._binding.store.shapes
            self._tables.write(Tables(fresh.state).read())
            pool.free.clear()

    def _announce(self, image: Image) -> None:
        """Tell the plugins of a new world what it holds."""
        load_plugin_states(self, image)
        database = self._database
        for components in tuple(database.entities.values()) if database.observers else ():
            for key, component in tuple(components.items()):
                database._tell(components.entity, key, component, True)
