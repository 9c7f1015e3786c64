"""Every hook, in the order in which a step calls them.

A hook is a method or function marked `@ecsphys.hookimpl`, and takes any subset of its arguments.
In a veto every listener is told, and one that returns a false value other than None rejects.

This is the one place where a hook is declared. A stage then calls it through the `Dispatcher`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pluggy

from ecsphys.storage.contacts import BEGIN, END, PERSIST, POST_SOLVE, PRE_SOLVE

if TYPE_CHECKING:
    from ecsphys.algorithms.registry import Registry
    from ecsphys.app.scene import Scene
    from ecsphys.collision.pairwise import Manifold, Penetration
    from ecsphys.components.fixture import Fixture
    from ecsphys.ecs.entity import Entity
    from ecsphys.geometry.vector import Vec2
    from ecsphys.hooks.batches import ContactBatch
    from ecsphys.hooks.events import Contact, TimeOfImpact
    from ecsphys.render.canvas import Canvas
    from ecsphys.world.world import World

hookimpl = pluggy.HookimplMarker("ecsphys")
_hookspec = pluggy.HookspecMarker("ecsphys")

F = TypeVar("F", bound=Callable[..., Any])


class Hook(NamedTuple):
    arguments: tuple[str, ...]
    veto: bool
    event_type: int | None
    """The type of contact event that kernels must report while the hook has a listener."""
    sensor: bool
    """Whether it gets those events for sensors, rather than for solid fixtures."""
    of_joint: bool
    """Whether it tells of a joint that has gone, and so waits in `pending_joint_events`."""


HOOKS: dict[str, Hook] = {}


def _hook(
    *,
    veto: bool = False,
    event_type: int | None = None,
    sensor: bool = False,
    of_joint: bool = False,
) -> Callable[[F], F]:
    def declare(function: F) -> F:
        arguments = function.__code__.co_varnames[: function.__code__.co_argcount]
        HOOKS[function.__name__] = Hook(arguments, veto, event_type, sensor, of_joint)
        return _hookspec(function)

    return declare


@_hook()
def register_algorithms(registry: Registry) -> None:
    """The plugin is being added: offer algorithms with `registry.add(slot, name, factory)`."""


@_hook()
def plugin_added(world: World) -> None:
    """This plugin has joined a world. The place to add its systems and listeners."""


@_hook()
def plugin_removed(world: World) -> None:
    """This plugin is leaving a world."""


@_hook()
def step_begin(world: World, dt: float) -> None:
    """Before anything else in a step."""


@_hook()
def collisions_updated(world: World) -> None:
    """Detection has caught up with what game code changed. Skipped if it changed nothing."""


@_hook(veto=True, event_type=PRE_SOLVE)
def pre_solve(world: World, contact: Contact) -> bool | None:
    """Veto: each contact that the solver is about to take, speculative and recycled ones too."""


@_hook()
def pre_solve_batch(world: World, contacts: ContactBatch) -> None:
    """The same contacts as arrays, to override or to veto by `contacts.enabled`."""


@_hook()
def post_solve_batch(world: World, contacts: ContactBatch) -> None:
    """All the contacts that the solver took, as arrays."""


@_hook(event_type=POST_SOLVE)
def post_solve(world: World, contact: Contact) -> None:
    """Each contact that the solver took, with its impulse."""


@_hook()
def step_solved(world: World) -> None:
    """Bodies have moved, and sleep, CCD and detection are still to come."""


@_hook(veto=True)
def filter_toi_pair(world: World, a: Fixture, b: Fixture) -> bool | None:
    """Veto: two fixtures whose sweeps may meet."""


@_hook(veto=True)
def time_of_impact(world: World, impact: TimeOfImpact) -> bool | None:
    """Veto: a sweep has hit. A body is stopped at its earliest hit that nobody rejects."""


@_hook()
def body_outside(world: World, entity: Entity) -> None:
    """All of a body's fixtures have left the bounds, and it has been disabled."""


@_hook(veto=True)
def filter_pair(world: World, a: Fixture, b: Fixture) -> bool | None:
    """Veto: two fixtures' boxes have come to overlap. Asked once, until `world.refilter()`."""


@_hook()
def adjust_manifolds(world: World, contacts: ContactBatch) -> None:
    """Edit the solid manifolds that were just computed. Recycling keeps the edited ones."""


@_hook(veto=True)
def filter_penetration(
    world: World, a: Fixture, b: Fixture, penetration: Penetration
) -> bool | None:
    """Veto: each step, for each awake pair with points. The depth is negative across a gap."""


@_hook(veto=True)
def filter_manifold(world: World, a: Fixture, b: Fixture, manifold: Manifold) -> bool | None:
    """Veto: after `filter_penetration`, with the points."""


@_hook(event_type=BEGIN)
def contact_begin(world: World, contact: Contact) -> None:
    """Two solid fixtures have begun to touch."""


@_hook(event_type=PERSIST)
def contact_persist(world: World, contact: Contact) -> None:
    """Each later step in which they touch and are awake."""


@_hook(event_type=END)
def contact_end(world: World, contact: Contact) -> None:
    """They have stopped touching, for `contact.reason`."""


@_hook(event_type=BEGIN, sensor=True)
def sensor_begin(world: World, contact: Contact) -> None:
    """A sensor and another fixture have begun to overlap."""


@_hook(event_type=END, sensor=True)
def sensor_end(world: World, contact: Contact) -> None:
    """They have stopped overlapping."""


@_hook()
def body_sleep(world: World, entity: Entity) -> None:
    """A dynamic body has fallen asleep."""


@_hook()
def body_wake(world: World, entity: Entity) -> None:
    """A dynamic body has woken."""


@_hook(of_joint=True)
def joint_broken(world: World, entity: Entity) -> None:
    """A joint has passed its breaking force or torque."""


@_hook(of_joint=True)
def joint_destroyed(world: World, entity: Entity) -> None:
    """A joint has gone with one of its bodies."""


@_hook()
def body_destroyed(world: World, entity: Entity) -> None:
    """An entity with a `RigidBody` or a `Collider` was despawned, or lost its `Transform`."""


@_hook()
def step_end(world: World, dt: float) -> None:
    """After everything else. Contacts agree with the poses."""


@_hook()
def world_shifted(world: World, offset: Vec2) -> None:
    """`world.shift(offset)` has moved everything: move any positions that the plugin keeps."""


@_hook()
def save_state(world: World) -> Any:
    """Return this plugin's part of a snapshot or a save, as plain data."""


@_hook()
def load_state(world: World, state: Any) -> None:
    """Take back what `save_state` returned."""


@_hook()
def scene_start(world: World, scene: Scene) -> None:
    """This plugin's world has become a scene's, or it has joined one that is.

    What it adds here to the scene, such as drawings and handlers, leaves with it.
    """


@_hook()
def scene_tick(world: World, scene: Scene, dt: float) -> None:
    """Each tick of a scene that is not paused, after the scene's systems and before the step."""


@_hook()
def scene_draw(world: World, scene: Scene, canvas: Canvas) -> None:
    """Each frame, for each camera: draw in the world, in layer 0. It must change nothing."""


@_hook()
def scene_close(world: World, scene: Scene) -> None:
    """The scene is closing or replacing its world, or this plugin is leaving. Both are whole."""


VETOES = frozenset(name for name, hook in HOOKS.items() if hook.veto)
JOINT_HOOKS = frozenset(name for name, hook in HOOKS.items() if hook.of_joint)
CONTACT_HOOKS = {
    (hook.event_type, hook.sensor): name
    for name, hook in HOOKS.items()
    if hook.event_type is not None
}
