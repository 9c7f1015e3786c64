"""The world."""

from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ecsphys import checks
from ecsphys.algorithms.registry import DEFAULTS
from ecsphys.components.binding import TableBinding
from ecsphys.components.cloning import spawn_many
from ecsphys.components.collider import Collider
from ecsphys.components.path import Path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.dynamics.bodies import shift_origin
from ecsphys.dynamics.islands.sleep import wake_all
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import Entity, check_key
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.vector import Vec2, VecLike, vector
from ecsphys.jit import loader
from ecsphys.settings import Settings
from ecsphys.systems.context import StepContext
from ecsphys.world.algorithms import Algorithms
from ecsphys.world.group import Group, Movers, fill, own_rows
from ecsphys.world.inspection import Inspection
from ecsphys.world.interrupts import Interrupts
from ecsphys.world.listening import Listening
from ecsphys.world.queries import Queries
from ecsphys.world.saving.methods import Saving
from ecsphys.world.schedule import Schedule
from ecsphys.world.stepping import Stepping, _first_of


class World(Algorithms, Queries, Saving, Stepping, Listening, Inspection):
    """Entities, and the physics that moves them. Several worlds can live side by side.

    Inside `with world:`, and in its listeners and systems, plain `esper` calls act on it.
    Each algorithm is chosen by name, here or by assigning to its attribute. `solver=None` makes a
    world that only detects: nothing moves unless game code moves it.
    """

    def __init__(
        self,
        gravity: VecLike = (0.0, -9.8),
        *,
        broadphase: str = "tree",
        narrowphase: str = "sat",
        manifold: str = "clipping",
        toi: str = "advancement",
        solver: str | None = "soft",
        mixer: str = "geometric",
        plugins: Iterable[Any] = (),
        bounds: Any = None,
        settings: Settings | None = None,
    ) -> None:
        loader.load()
        self._database = Database(self)
        self._binding = TableBinding(self._database)
        self._state = self._binding.state
        self._context = StepContext(self, self._binding)
        self._schedule = Schedule(self._context)
        self._movers = Movers(self._binding)
        self._interrupts = Interrupts()
        self._database.on_new_type = self._schedule.on_new_type
        self.settings = Settings() if settings is None else settings
        self._apply_settings()
        self.gravity, self.bounds = gravity, bounds
        if isinstance(plugins, str) or not isinstance(plugins, Iterable):
            raise InvalidTypeError(f"plugins must be a list; write plugins=[{plugins!r}].")
        self._state.detect_only = solver is None
        choose = self._context.choose
        for slot, default in DEFAULTS.items():
            choose(slot, default)
        for plugin in plugins:
            self.plugins.add(plugin)
        given = (
            broadphase,
            narrowphase,
            manifold,
            toi,
            "soft" if solver is None else solver,
            mixer,
        )
        for (slot, default), name in zip(DEFAULTS.items(), given, strict=True):
            # A default leaves alone whatever a plugin chose as it was added.
            if not isinstance(name, str) or name != default:
                choose(slot, name)

    def spawn(self, *components: object) -> Entity:
        """Make an entity of components and string tags. A body with no `Transform` is at (0, 0)."""
        if components and type(components[0]) is not Transform:
            kinds = set(map(type, components))
            if Transform not in kinds and (Collider in kinds or RigidBody in kinds):
                components = (Transform(), *components)
        return self._database.spawn(components)

    def spawn_many(
        self,
        positions: ArrayLike,
        *components: object,
        angles: ArrayLike = 0.0,
        velocities: ArrayLike | None = None,
        angular_velocities: ArrayLike | None = None,
    ) -> Group:
        """Spawn an entity at each position, with its own copy of each component and tag.

        The keywords take a row for each entity, or one for all. The result is that of a loop over
        `spawn`, several times sooner.
        """
        self._database.check_open()
        places = checks.array(positions, "positions", -1, 2)
        motion = np.zeros((len(places), 6))
        motion[:, :2] = places
        fill(motion[:, 2], angles, "angles")
        body = next((each for each in components if isinstance(each, RigidBody)), None)
        if body is not None:
            spins = body.angular_velocity if angular_velocities is None else angular_velocities
            fill(motion[:, 3:5], body.velocity if velocities is None else velocities, "velocities")
            fill(motion[:, 5], spins, "angular_velocities")
        elif velocities is not None or angular_velocities is not None:
            raise InvalidValueError("Velocities need a RigidBody among the components.")
        return Group(self._binding, tuple(spawn_many(self._binding, components, motion)))

    def query(self, *types: type | str) -> list[tuple[Any, ...]]:
        """`(entity, component, ...)` for each entity with all the types and tags, oldest first.

        Tags only filter. The list is a copy, so the loop over it may spawn and despawn.
        """
        if not types:
            raise InvalidValueError("query needs a component type or a tag; see `world.entities`.")
        for key in types:
            check_key(key, "query")
        self._database.check_open()
        return self._database.query(types)

    def count(self, type_or_tag: type | str) -> int:
        """How many entities have a component type or a tag."""
        check_key(type_or_tag, "count")
        self._database.check_open()
        return len(self._database.index.get(type_or_tag, ()))

    @property
    def entities(self) -> list[Entity]:
        """Every entity, oldest first."""
        return [components.entity for components in self._database.entities.values()]

    @property
    def bodies(self) -> Group:
        """The group of all dynamic and kinematic bodies, oldest first. It follows the world."""
        return self._movers

    def group(self, entities: Iterable[int]) -> Group:
        """Read and write the motion of many entities as numpy arrays."""
        self._database.check_open()
        if not isinstance(entities, Iterable):
            raise InvalidTypeError(f"group takes a list of entities, not {entities!r}.")
        members: tuple[Any, ...] = tuple(entities)
        if (rows := own_rows(self._binding, members)) is None:
            members = tuple(map(self._own, members))
        return Group(self._binding, members, rows)

    def clear(self, *, events: bool = True) -> None:
        """Despawn everything. With `events=False` no listener hears of it, or of what waits."""
        self._database.check_open()
        events = checks.flag(events, "events")
        self._database.clear()
        if not events:
            self._binding.drop_pending_events()

    def close(self) -> None:
        """Despawn everything without events, and refuse further use. Closing twice is safe."""
        if not self._database.closed:
            self._check_idle("close")
            for plugin in reversed(list(self.plugins)):
                self.plugins.remove(plugin)
            self.clear(events=False)
            self._database.closed = True

    @property
    def gravity(self) -> Vec2:
        """In metres per second squared. Changing it wakes every body."""
        return Vec2(*self._state.gravity)

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        self._database.check_open()
        gravity: Any = checks.pair(value, "gravity")
        if gravity != self.gravity:
            self._state.gravity = gravity
            wake_all(self._state)

    @property
    def bounds(self) -> tuple[Vec2, Vec2] | None:
        """`(low, high)` corners, or None. A body whose fixtures are all outside is disabled."""
        box = self._state.bounds
        return (Vec2(*box.low), Vec2(*box.high)) if self._state.bounded else None

    @bounds.setter
    def bounds(self, value: Any) -> None:
        if value is not None:
            flat = isinstance(value, tuple | list) and len(value) == 4
            corners = checks.array([value[:2], value[2:]] if flat else value, "bounds", 2, 2)
            if (corners[0] >= corners[1]).any():
                raise InvalidValueError(f"bounds must be (low, high) corners, not {value!r}.")
            box: Any = self._state.bounds
            box.low, box.high = map(tuple, corners.tolist())
        self._state.bounded = value is not None

    @property
    def shape_revision(self) -> int:
        """Goes up whenever the shapes of a spawned `Collider` change."""
        return self._binding.shape_revision

    def refilter(self, entity: Entity | None = None) -> None:
        """Ask the filters again about an entity's pairs, or about all."""
        self._database.check_open()
        if entity is None:
            self._binding.refresh_all(refilter=True)
        elif (row := self._own(entity)._row) >= 0:
            self._binding.refilter(row)

    def shift(self, offset: VecLike) -> None:
        """Move everything by an offset, the bounds too, without disturbing the simulation."""
        offset = vector(offset, "offset")
        self._database.check_open()
        if bounds := self.bounds:
            self.bounds = [corner + offset for corner in bounds]
        shift_origin(self._state, *offset)
        self._state.kinematic_targets.used["position"] += offset
        for joint in filter(None, self._binding.store.joints.owners):
            joint._shift(offset)
        for _, path in self._database.query((Path,)):
            path.points = [point + offset for point in path.points]
        self._context.call("world_shifted", offset)
        if self._context.errors and not self._database.stepping:
            errors, self._context.errors = self._context.errors, []
            raise _first_of(errors)

    def __enter__(self) -> Self:
        self._database.check_open()
        self._database.esper_context.enter()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._database.esper_context.exit()

    def __repr__(self) -> str:
        state = "closed" if self._database.closed else f"{len(self._database.entities)} entities"
        return f"<World, {state}>"
