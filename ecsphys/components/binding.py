"""Keeps the tables in step with the entities' components.

An entity has a body row just while it has a `Transform`. Its `RigidBody` and `Collider` wait until
then, so components may arrive in any order.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from ecsphys.bridge.contact_events import set_listener_bits
from ecsphys.bridge.spawning import SingleFixtureBodyDef, create_single
from ecsphys.components.admission import Admission, Archetype
from ecsphys.components.base import ATTACHING, PhysicsComponent
from ecsphys.components.body_options import KINDS, Options
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture, Surface
from ecsphys.components.hierarchy import Hierarchy, refuse_dynamic
from ecsphys.components.joints.lifetime import destroy_joint, joints_of
from ecsphys.components.one_way import OneWay
from ecsphys.components.parent import Parent
from ecsphys.components.path import Path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.dynamics.bodies import (
    create_body,
    destroy_body,
    refilter_body,
    refresh_all,
    set_options,
    shift_origin,
)
from ecsphys.dynamics.fixtures import (
    add_fixture,
    finish_fixtures,
    remove_all_fixtures,
    remove_fixture,
    set_material,
)
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import Entity, Key
from ecsphys.geometry.vector import Vec2
from ecsphys.jit.layouts import layout_of
from ecsphys.storage.bodies import BodyDef, BodyOptions, Material
from ecsphys.storage.contacts import CHANGED, DESPAWNED, OUTSIDE, REMOVED
from ecsphys.storage.store import Store

if TYPE_CHECKING:
    from ecsphys.components.joints.measuring import PluginJoints

WATCHED = 2
"""The listener bit of an entity that is itself some listener's filter."""

_NOWHERE = Transform()._pose
_NO_BODY = RigidBody("static")
_STILL = _NO_BODY._motion
_pack_body = layout_of(BodyDef, as_bytes=(BodyOptions,)).pack
_pack_single = layout_of(SingleFixtureBodyDef, as_bytes=(BodyOptions, Material)).pack


class Interpolation(Protocol):
    alpha: float
    """How far through the last step to draw."""


class TableBinding:
    """The `Binding` of a world's database. A fixture row's owner is (fixture, entity)."""

    def __init__(self, database: Database, clock: Interpolation) -> None:
        self.database, self.turn, self.clock = database, database.turn, clock
        database.binding = self
        self.store = Store()
        self.state = self.store.state
        self.table, self.joint_table = self.state.bodies, self.state.joints
        self._events = self.state.events
        self._joints = self.store.joints.owners
        self._retired_bodies = self.store.bodies.retired
        self._retired_fixtures = self.store.fixtures.retired
        self.hierarchy = Hierarchy(self)
        self.admission = database.admission = Admission(self)
        self.listener_bits: dict[Key, int] = {}  # of each type or tag that listeners filter on
        self.heard_hooks: set[str] = set()  # those that have listeners
        self.destroyed: list[Entity] = []  # bodies that listeners have yet to hear of
        self.pending_joint_events: list[tuple[str, Entity]] = []  # likewise, each with its hook
        self.plugin_joints: PluginJoints | None = None  # once there has been one
        self.may_sleep = True
        self.shape_revision = 0
        self.body_revision = 0  # goes up when a body row is freed

    def spawned(self, entity: Entity, components: dict[Key, Any], archetype: Archetype) -> None:
        for key in archetype.attached:
            component = components[key]
            component._entity, component._binding = entity, self
        if archetype.body_parts:
            self._create_body(entity, components, archetype.listener_bits)
        for key in archetype.attached:
            components[key]._attach(self, entity)

    def added(self, entity: Entity, key: Key, component: Any, replaced: Any) -> None:
        if isinstance(component, PhysicsComponent):
            component._entity, component._binding = entity, self
            self._take_on(entity, key, component, replaced)
        if key in self.listener_bits:
            self.update_listener_bits(entity)

    def _take_on(self, entity: Entity, key: Key, component: Any, replaced: Any) -> None:
        if key is Transform and replaced is not None:
            self._let_go(replaced)
            component._row = entity._row
            component._move(*component._pose)
        elif key is Transform:
            self._create_body(entity, entity._components, self.own_bits(entity))
            if Parent in entity:
                self.hierarchy.attach(entity, entity[Parent])
        elif key is RigidBody and entity._row >= 0:
            self._let_go(replaced)
            component._row = entity._row
            self.set_options(entity._row, component._options, CHANGED)
            x, y, spin, asleep = component._motion
            component._set_motion((x, y), spin)
            component.asleep = asleep
        else:
            if replaced is not None:
                self.removed(entity, key, replaced)
            if key is Collider and entity._row >= 0:
                component._row = entity._row
                self.add_fixtures(component, component._fixtures, True)
            component._attach(self, entity)

    def removed(self, entity: Entity, key: Key, component: Any) -> None:
        if key is Transform:
            component._release()
            self._destroy_body(entity, REMOVED, True)
            self.release_retired_rows()
        elif key is RigidBody and entity._row >= 0:
            component._release()
            self.set_options(entity._row, _NO_BODY._options, REMOVED)
        elif key is Collider and entity._row >= 0:
            self.remove_fixtures(component, component._fixtures, REMOVED)
        if isinstance(component, PhysicsComponent):
            component._detach(self, entity, True)
            component._entity, component._row = None, -1
        if key in self.listener_bits:
            self.update_listener_bits(entity)

    def despawning(self, entity: Entity, components: dict[Key, Any], wake: bool) -> bool:
        if has_body := entity._row >= 0:
            components[Transform]._release()
            self._destroy_body(entity, DESPAWNED, wake)
        for key in components:
            if key in ATTACHING:
                components[key]._detach(self, entity, wake)
        if (
            self._events.count
            or self.destroyed
            or self.pending_joint_events
            or self.database.stepping
        ):
            return True
        if has_body:
            self._release_retired()
        return False

    def has_pending_events(self) -> bool:
        """Whether events are waiting to be delivered."""
        return bool(self._events.count or self.destroyed or self.pending_joint_events)

    def drop_pending_events(self) -> None:
        self.state.events.count = 0
        self.destroyed.clear()
        self.pending_joint_events.clear()
        self.release_retired_rows()

    def set_options(self, row: int, options: Options, reason: int) -> None:
        if options.kind == "dynamic" and self.store.bodies.owners[row] in self.hierarchy.roots:
            raise refuse_dynamic(self.store.bodies.owners[row])
        self.store.reserve_ends(row)
        refilter = options.all_contacts != self.table.rows[row].options.all_contacts
        set_options(self.state, row, options.packed, reason)  # type: ignore[arg-type]
        if refilter:
            refilter_body(self.state, row)
        self.store.fit_tree(KINDS.index(options.kind))

    def add_fixtures(self, collider: Collider, fixtures: Iterable[Fixture], first: bool) -> None:
        state, store, row, entity = self.state, self.store, collider._row, collider._entity
        assert entity is not None
        bits = self.own_bits(entity)
        for fixture in fixtures:
            surface, owner, rows = fixture._options, (fixture, entity), []
            own_bits = (
                bits if surface.tag is None else bits | self.listener_bits.get(surface.tag, 0)
            )
            for part in fixture._shape._parts:
                rows.append(store.fixtures.take(owner))
                cell = store.shapes.take(part)
                material: Any = surface.packed
                add_fixture(state, rows[-1], row, cell, rows[0], own_bits, material)
            fixture._rows = tuple(rows)
        store.fit_tree(finish_fixtures(state, row, first))
        if OneWay in entity._components:
            entity._components[OneWay]._attach(self, entity)
        self.shape_revision += collider._revision > 0

    def remove_fixtures(self, collider: Collider, fixtures: Iterable[Fixture], reason: int) -> None:
        self.store.reserve_ends(collider._row)
        # Each removal goes over all of the body's contacts and fixtures.
        if everything := fixtures is collider._fixtures:
            remove_all_fixtures(self.state, collider._row, reason)
        for fixture in fixtures:
            if not everything:
                remove_fixture(self.state, fixture._rows[0], reason)
            self._retire(fixture)
        finish_fixtures(self.state, collider._row, False)
        self.shape_revision += 1
        self.release_retired_rows()

    def set_surface(self, fixture: Fixture, old: Surface) -> None:
        new, entity = fixture._options, fixture.entity
        assert entity is not None
        if new.packed != old.packed:
            self.store.reserve_ends(entity._row)
            set_material(self.state, fixture._rows[0], new.packed)  # type: ignore[arg-type]
        if new.filter != old.filter or new.sensor != old.sensor:
            self.refilter(entity._row)
        if new.tag != old.tag:
            self.update_listener_bits(entity)

    def disable_outsider(self, entity: Entity) -> None:
        """Its contacts end with the reason "outside"."""
        entity[RigidBody]._edit(OUTSIDE, enabled=False)

    def shift(self, offset: Vec2) -> None:
        """Move every body, with the points of the world that targets, joints and paths keep."""
        shift_origin(self.state, *offset)
        self.state.kinematic_targets.used["position"] += offset
        for joint in filter(None, self.store.joints.owners):
            joint._shift(offset)
        for _, path in self.database.query((Path,)):
            path.points = [point + offset for point in path.points]

    def refilter(self, row: int) -> None:
        self.store.reserve_ends(row)
        refilter_body(self.state, row)

    def refresh_all(self, refilter: bool) -> None:
        """Have detection look at every pair again."""
        self.store.reserve_events(self.state.touching_count if refilter else 0)
        refresh_all(self.state, refilter)

    def update_listener_bits(self, entity: Entity) -> None:
        """Tell the kernels which filters an entity's fixtures match."""
        self.database.records.pop(entity, None)
        collider = entity._components.get(Collider)
        if collider is not None and collider._row >= 0:
            bits = self.own_bits(entity)
            for fixture in collider._fixtures:
                own_bits = bits | self.listener_bits.get(fixture.tag, 0)
                set_listener_bits(self.state, fixture._rows[0], own_bits)

    def give_bit(self, key: Key, bit: int) -> None:
        """Listeners now filter on a type or a tag. Update the entities that have it next."""
        self.listener_bits[key] = bit
        self.admission.archetypes.clear()

    def bits_of(self, keys: Iterable[Key]) -> int:
        bits = 0
        for key in keys if self.listener_bits else ():
            bits |= self.listener_bits.get(key, 0)
        return bits

    def own_bits(self, entity: Entity) -> int:
        """The listener bits that all its fixtures have."""
        return self.bits_of(entity._components) | (0 if entity._subscriptions is None else WATCHED)

    def _let_go(self, component: Transform | RigidBody | None) -> None:
        if component is not None:
            component._release()
            component._entity = None

    def _create_body(self, entity: Entity, components: dict[Key, Any], bits: int) -> None:
        store, transform = self.store, components[Transform]
        entity._row = transform._row = row = store.bodies.take(entity)
        transform._entity, transform._binding = entity, self
        # The tables hold the pose and the motion from now on.
        (x, y, angle), transform._pose = transform._pose, _NOWHERE
        body = components.get(RigidBody, _NO_BODY)
        speed_x, speed_y, spin, asleep = body._motion
        options, asleep = body._options.packed, asleep and self.may_sleep
        if body is not _NO_BODY:
            body._entity, body._binding, body._row, body._motion = entity, self, row, _STILL
        fixtures: tuple[Fixture, ...] = ()
        if (collider := components.get(Collider)) is not None:
            collider._entity, collider._binding, collider._row = entity, self, row
            fixtures = collider._fixtures
        if (
            len(fixtures) != 1
            or len(parts := (fixture := fixtures[0])._shape._parts) != 1
            or OneWay in components
        ):
            packed: Any = _pack_body(entity, x, y, angle, speed_x, speed_y, spin, asleep, options)
            create_body(self.state, row, packed)
            if collider is None:
                finish_fixtures(self.state, row, True)
            else:
                self.add_fixtures(collider, fixtures, True)
            return
        # The usual body, in one kernel call instead of three.
        surface = fixture._options
        if surface.tag is not None:
            bits |= self.listener_bits.get(surface.tag, 0)
        own = store.fixtures.take((fixture, entity))
        # Rows are often equal, and then one int serves for both.
        fixture._rows = (row if own == row else own,)
        packed = _pack_single(
            row, own, store.shapes.take(parts[0]), bits,
            entity, x, y, angle, speed_x, speed_y, spin, asleep, options, surface.packed,
        )  # fmt: skip
        if create_single(self.state, packed):
            store.fit_tree(KINDS.index(body._options.kind))
        if collider._revision:  # type: ignore[union-attr]
            self.shape_revision += 1

    def _destroy_body(self, entity: Entity, reason: int, wake: bool) -> None:
        row, components = entity._row, entity._components
        if self.hierarchy.in_use:
            self.hierarchy.body_destroyed(entity, reason == DESPAWNED)
        if self._joints:
            for joint in joints_of(self, row):
                destroy_joint(self, joint, "joint_destroyed", wake)
        body, collider = components.get(RigidBody), components.get(Collider)
        if body is not None:
            body._release()
        while not destroy_body(self.state, row, reason, wake):
            self.store.reserve_ends(row)
        if collider is not None:
            collider._row = -1
            for fixture in collider._fixtures:
                self._retire(fixture)
                if reason == DESPAWNED:
                    # With no cycle left, both are freed at once and not by the garbage collector.
                    fixture._despawned, fixture._collider = entity, None
        if "body_destroyed" in self.heard_hooks and (body or collider):
            self.destroyed.append(entity)
        entity._row = -1
        self.body_revision += 1
        self._retired_bodies.append(row)

    def _retire(self, fixture: Fixture) -> None:
        self.store.shapes.release(fixture._shape._parts)
        self._retired_fixtures += fixture._rows
        fixture._rows = ()

    def release_retired_rows(self) -> None:
        """Let go of the rows and entities that were kept for events, if none is left."""
        database = self.database
        kept = database.despawned or self._retired_bodies or self._retired_fixtures
        if kept and not (database.stepping or self.has_pending_events()):
            self._release_retired()

    def _release_retired(self) -> None:
        if self.database.despawned:
            self.database.release_despawned()
        self.store.release_retired()
