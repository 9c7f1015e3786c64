"""What the systems share: the tables, the listeners, the algorithms and the errors of a step."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import esper

from ecsphys.algorithms.builtin import IN_KERNELS
from ecsphys.algorithms.registry import DEFAULTS
from ecsphys.bridge.contact_events import select_contacts
from ecsphys.bridge.plugin_algorithms import revisit_all
from ecsphys.components.binding import TableBinding
from ecsphys.hooks.events import Contact, take_contacts
from ecsphys.hooks.listeners import Listeners
from ecsphys.hooks.plugins import Plugins
from ecsphys.hooks.specs import VETOES
from ecsphys.settings import Settings
from ecsphys.storage.contacts import BEGIN, END, PERSIST, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.plugin_paths.delegate import Delegate

if TYPE_CHECKING:
    from ecsphys.world.world import World

_TOPICS = {
    "contact_begin": BEGIN,
    "sensor_begin": BEGIN,
    "contact_end": END,
    "sensor_end": END,
    "contact_persist": PERSIST,
    "pre_solve": PRE_SOLVE,
    "post_solve": POST_SOLVE,
}


class Step(float):
    """What a system's `process` is given. It equals `dt`, as `esper.process(dt)` would pass it."""

    world: World
    dt: float
    settings: Settings


class StepContext:
    def __init__(self, world: World, binding: TableBinding) -> None:
        self.world, self.binding = world, binding
        self.store, self.state = binding.store, binding.state
        self.listeners = Listeners(binding)
        self.wants = self.listeners.wants
        self.plugins = Plugins(world, self._follow_plugins)
        self.hooks = self.plugins._calls
        self.algorithms: dict[str, Any] = {}
        self.algorithm_names: dict[str, str] = {}
        self.delegates: dict[str, Delegate] = {}  # the algorithms that kernels cannot run
        self.errors: list[BaseException] = []
        self._pair_filters: tuple[object, ...] = ()

    def choose(self, slot: str, name: str) -> None:
        if isinstance(name, str) and self.algorithm_names.get(slot) == name:
            return
        self.algorithms[slot] = algorithm = self.plugins._create(slot, name)
        self.algorithm_names[slot] = name
        self.delegates.pop(slot, None)
        if type(algorithm) not in IN_KERNELS:
            label = self.plugins._registry._describe(slot, name)
            self.delegates[slot] = Delegate(self, algorithm, label)
        self.state.listener_masks.mixes = "mixer" in self.delegates
        if self.state.contact_count and slot in ("narrowphase", "manifold", "mixer"):
            revisit_all(self.state, slot == "mixer")

    def guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call game code. What it raises comes out of `step()`, once the step is done."""
        try:
            return function(*arguments)
        except BaseException as error:
            self.errors.append(error)
            return None

    def call(self, hook: str, *arguments: Any) -> bool:
        """Tell every listener of a hook. Returns False if one of them vetoes."""
        allowed = True
        values = (self.world, *arguments)
        calls = self.hooks.get(hook, ())
        for each in calls:
            # An earlier listener may have removed this one's plugin.
            if (current := self.hooks.get(hook, ())) is calls or each in current:
                answer = self.guarded(each.function, *[values[index] for index in each.wanted])
                if answer is not None and hook in VETOES:
                    allowed &= self.guarded(bool, answer) is not False
        return allowed

    def select(self, what: int) -> list[Contact]:
        """Copies of the active contacts of some sort, oldest fixtures first."""
        state = self.state
        while (count := select_contacts(state, what)) < 0:
            state.sort_buffer.count = 0
            state.sort_buffer.reserve(-2 * count)
            state.event_buffer.reserve(-count)
        return take_contacts(state.event_buffer, self.store.fixtures.owners) if count else []

    def still_exists(self, contact: Contact) -> bool:
        """Whether a contact has outlived the listeners that ran since it was copied."""
        record = contact._record
        return self.state.contacts.rows[record.row].key == record.key

    def _follow_plugins(self) -> None:
        masks, hooks = self.state.listener_masks, self.hooks
        for slot, name in self.algorithm_names.items():
            if name not in self.plugins._registry.names(slot):
                self.choose(slot, DEFAULTS[slot])
        tracks_sleep = "body_sleep" in hooks or "body_wake" in hooks
        if tracks_sleep and not masks.tracks_sleep:
            bodies = self.state.bodies.used
            bodies["announced_asleep"] = bodies["solver_index"] == 0
        masks.tracks_sleep = tracks_sleep
        self.binding.tracks_destroyed = "body_destroyed" in hooks
        self.binding.joint_hooks = hooks.keys() & {"joint_broken", "joint_destroyed"}
        self.listeners.hear_everything(
            {event_type for hook, event_type in _TOPICS.items() if hook in hooks}
        )
        if self._pair_filters != (pair_filters := hooks.get("filter_pair", ())):
            self._pair_filters, masks.asks_pairs = pair_filters, bool(pair_filters)
            self.binding.refresh_all(refilter=True)


class PhysicsSystem(esper.Processor):
    """One of the five stages. `add_system` places others before or after one by `name` or class."""

    name: ClassVar[str]

    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._store, self._state = context.store, context.state
