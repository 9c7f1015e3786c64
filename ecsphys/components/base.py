"""What the physics components share: each belongs to one entity, and is a view of table rows."""

from __future__ import annotations

from functools import lru_cache
from threading import get_ident
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns, brief
from ecsphys.errors import InvalidValueError, StateError

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding

T = TypeVar("T")

ATTACHING: set[type] = set()
"""The physics components that have a `_detach` of their own."""


class PhysicsComponent(TakesTurns, turn="self._binding.turn", unless="self._entity is None"):
    """Until it has a row, and after, a component keeps its values itself."""

    __slots__ = ("_binding", "_entity", "_row")

    _entity: Entity | None
    _binding: TableBinding
    _row: int

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls._detach is not PhysicsComponent._detach:
            ATTACHING.add(cls)

    @property
    def entity(self) -> Entity | Any:
        """The entity that has this component, or that had it when it was despawned."""
        # With `Any` for None, a checker asks for no test of a component that was spawned.
        return self._entity

    @brief
    def _in_turn(self, name: str) -> Any:
        """For the commonest properties, whose one read of a table is atomic if nobody is writing.

        They look at the turn, which costs a tenth of taking it, and call this only if need be.
        They look before anything else, since a restore takes a component's row away for a moment.
        """
        return getattr(self, name)

    def _check(self, binding: TableBinding, entity: Entity | None) -> None:
        """Raise if this cannot be added to the entity, which is None if it is being spawned."""
        owner = self._entity
        if owner is not None and owner is not entity and owner._components:
            name = type(self).__name__
            raise InvalidValueError(f"This {name} belongs to {owner!r}; give each entity its own.")

    def _attach(self, binding: TableBinding, entity: Entity) -> None:
        """Take effect. The body's three components are attached by `TableBinding` instead."""

    def _detach(self, binding: TableBinding, entity: Entity, wake: bool) -> None:
        """Stop having effect, keeping the last values."""

    def _editable(self) -> bool:
        """Whether an edit goes to the tables. Raises if the entity is long gone.

        Snapshots learn of edits here. One that changes only the tables may skip it if it has a row.
        """
        entity = self._entity
        if entity is not None:
            entity._database.records.pop(entity, None)
            if self._row < 0:
                entity._usable()
        return self._row >= 0

    def _in_world(self, action: str) -> bool:
        """Like `_editable`, for what means nothing outside a world."""
        if self._entity is None:
            raise StateError(f"Spawn this {type(self).__name__} before you {action}.")
        return self._row >= 0 or self._editable()


class Option(Generic[T]):
    """An attribute that lives in its owner's immutable `_options`, and is changed by `_edit`."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Option[T]: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else getattr(instance._options, self.name)

    def __set__(self, instance: Any, value: T) -> None:
        instance._edit(**{self.name: value})


def is_idle_edit(component: PhysicsComponent, value: Any, old: Any) -> bool:
    """Games assign the same value in frame after frame. That writes nothing, so needs no turn."""
    return (
        (value is old or (type(value) is float is type(old) and value == old))
        and component._row >= 0
        and not ((holder := component._binding.turn.holder) and holder != get_ident())
    )


def cached_check(build: Any) -> Any:
    """Cache a function that checks options, since a game spawns the same few over and over."""
    cached = lru_cache(maxsize=512, typed=True)(build)

    def call(*values: Any) -> Any:
        try:
            return cached(*values)
        except TypeError:
            # Either a value is unhashable, or it is wrong and this raises again.
            pass
        return build(*values)

    return call
