"""Every hook, in the order in which a step calls them.

A hook is a method or function marked `@ecsphys.hookimpl`, and takes any subset of its arguments.
In a veto every listener is told, and one that returns a false value other than None rejects.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from ecsphys.algorithms.registry import Registry
    from ecsphys.collision.pairwise import Manifold, Penetration
    from ecsphys.components.fixture import Fixture
    from ecsphys.ecs.entity import Entity
    from ecsphys.geometry.vector import Vec2
    from ecsphys.hooks.batches import ContactBatch
    from ecsphys.hooks.events import Contact, TimeOfImpact
    from ecsphys.world.world import World

hookspec = pluggy.HookspecMarker("ecsphys")
hookimpl = pluggy.HookimplMarker("ecsphys")

VETOES = {
    "pre_solve",
    "filter_toi_pair",
    "time_of_impact",
    "filter_pair",
    "filter_penetration",
    "filter_manifold",
}


@hookspec
def register_algorithms(registry: Registry) -> None:
    """The plugin is being added: offer algorithms with `registry.add(slot, name, factory)`."""


@hookspec
def plugin_added(world: World) -> None:
    """This plugin has joined a world. The place to add its systems and listeners."""


@hookspec
def plugin_removed(world: World) -> None:
    """This plugin is leaving a world."""


@hookspec
def step_begin(world: World, dt: float) -> None:
    """Before anything else in a step."""


@hookspec
def collisions_updated(world: World) -> None:
    """Detection has caught up with what game code changed. Skipped if it changed nothing."""


@hookspec
def pre_solve(world: World, contact: Contact) -> bool | None:
    """Veto: each contact that the solver is about to take, speculative and recycled ones too."""


@hookspec
def pre_solve_batch(world: World, contacts: ContactBatch) -> None:
    """The same contacts as arrays, to override or to veto by `contacts.enabled`."""


@hookspec
def post_solve_batch(world: World, contacts: ContactBatch) -> None:
    """All the contacts that the solver took, as arrays."""


@hookspec
def post_solve(world: World, contact: Contact) -> None:
    """Each contact that the solver took, with its impulse."""


@hookspec
def step_solved(world: World) -> None:
    """Bodies have moved, and sleep, CCD and detection are still to come."""


@hookspec
def filter_toi_pair(world: World, a: Fixture, b: Fixture) -> bool | None:
    """Veto: two fixtures whose sweeps may meet."""


@hookspec
def time_of_impact(world: World, impact: TimeOfImpact) -> bool | None:
    """Veto: a sweep has hit. A body is stopped at its earliest hit that nobody rejects."""


@hookspec
def body_outside(world: World, entity: Entity) -> None:
    """All of a body's fixtures have left the bounds, and it has been disabled."""


@hookspec
def filter_pair(world: World, a: Fixture, b: Fixture) -> bool | None:
    """Veto: two fixtures' boxes have come to overlap. Asked once, until `world.refilter()`."""


@hookspec
def adjust_manifolds(world: World, contacts: ContactBatch) -> None:
    """Edit the solid manifolds that were just computed. Recycling keeps the edited ones."""


@hookspec
def filter_penetration(
    world: World, a: Fixture, b: Fixture, penetration: Penetration
) -> bool | None:
    """Veto: each step, for each awake pair with points. The depth is negative across a gap."""


@hookspec
def filter_manifold(world: World, a: Fixture, b: Fixture, manifold: Manifold) -> bool | None:
    """Veto: after `filter_penetration`, with the points."""


@hookspec
def contact_begin(world: World, contact: Contact) -> None:
    """Two solid fixtures have begun to touch."""


@hookspec
def contact_persist(world: World, contact: Contact) -> None:
    """Each later step in which they touch and are awake."""


@hookspec
def contact_end(world: World, contact: Contact) -> None:
    """They have stopped touching, for `contact.reason`."""


@hookspec
def sensor_begin(world: World, contact: Contact) -> None:
    """A sensor and another fixture have begun to overlap."""


@hookspec
def sensor_end(world: World, contact: Contact) -> None:
    """They have stopped overlapping."""


@hookspec
def body_sleep(world: World, entity: Entity) -> None:
    """A dynamic body has fallen asleep."""


@hookspec
def body_wake(world: World, entity: Entity) -> None:
    """A dynamic body has woken."""


@hookspec
def joint_broken(world: World, entity: Entity) -> None:
    """A joint has passed its breaking force or torque."""


@hookspec
def joint_destroyed(world: World, entity: Entity) -> None:
    """A joint has gone with one of its bodies."""


@hookspec
def body_destroyed(world: World, entity: Entity) -> None:
    """An entity with a `RigidBody` or a `Collider` was despawned, or lost its `Transform`."""


@hookspec
def step_end(world: World, dt: float) -> None:
    """After everything else. Contacts agree with the poses."""


@hookspec
def world_shifted(world: World, offset: Vec2) -> None:
    """`world.shift(offset)` has moved everything: move any positions that the plugin keeps."""


@hookspec
def save_state(world: World) -> Any:
    """Return this plugin's part of a snapshot or a save, as plain data."""


@hookspec
def load_state(world: World, state: Any) -> None:
    """Take back what `save_state` returned."""
