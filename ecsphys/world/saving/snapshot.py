"""A moment of one world, kept in memory."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from ecsphys.bridge.contact_events import rewatch
from ecsphys.components.records import Rewind, record_of, take_records
from ecsphys.errors import SaveError
from ecsphys.storage.store import Rows, Store
from ecsphys.world.engine import Engine
from ecsphys.world.saving.contents import find_parts, note_contents, put_back
from ecsphys.world.saving.live_state import LiveState

_UNSAVED = object()


class Snapshot:
    """What `world.snapshot()` returns. It can be restored any number of times, in any order."""

    def __init__(self, engine: Engine) -> None:
        database, binding, clock = engine.database, engine.binding, engine.clock
        self._engine = engine
        states = engine.roster.save_states()
        self._records = take_records(database)
        self._despawned = {
            each: record_of(each, components)
            for each, components in database.despawned_components().items()
        }
        loose = [record for record in self._records.values() if record.own or record.data]
        loose += self._despawned.values()
        own = [each for record in loose for each in record.own]
        self._contents = note_contents(own, [each for record in loose for each in record.data])
        # A plugin's state is copied, but what it refers to in the world is not.
        plain = [state for _, state in states if not isinstance(state, LiveState)]
        kept = [engine.world, *own, *find_parts(plain)] if plain else []
        self._kept = {id(each): each for each in kept}
        self._plugins = [(plugin, self._copied(plugin, state)) for plugin, state in states]
        self._memory = engine.tables.read()
        self._rows = [
            (rows, rows.owners.copy(), rows.free.copy(), rows.retired.copy())
            for rows in row_keepers(binding.store).values()
        ]
        pool = binding.store.shapes
        self._pool = pool.cells.copy(), pool.users.copy(), _copied_lists(pool.free)
        self._last_id = database.last_id
        self._deferred_deletes = set.copy(database.deferred_deletes)
        self._events = binding.destroyed.copy(), binding.pending_joint_events.copy()
        self._settings = vars(engine.settings).copy()
        self._clock = clock.time, clock.accumulator, clock.alpha
        self._step_count = engine.state.step
        self._algorithms = engine.slots.names.copy()
        self._listener_flags = listener_flags(engine)

    @property
    def step_count(self) -> int:
        """The world's `step_count` when this was taken."""
        return self._step_count

    @property
    def time(self) -> float:
        """The world's `time` when this was taken."""
        return self._clock[0]

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._records)} entities at step {self._step_count}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Snapshot:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        raise SaveError("A Snapshot only rewinds its own world; pickle or save the world itself.")

    def _copied(self, plugin: Any, state: Any) -> Any:
        if isinstance(state, LiveState):
            return state
        try:
            return deepcopy(state, self._kept.copy())
        except TypeError as error:
            raise SaveError(f"The state of {plugin!r} is not plain data: {error}.") from error

    def _restore(self) -> None:
        """Errors from game code are left with the dispatcher."""
        engine = self._engine
        database, binding, clock = engine.database, engine.binding, engine.clock
        for _, state in self._plugins:
            if isinstance(state, LiveState):
                state.check_restore()
                engine.hooks.guarded(state.before_restore)
        rewind = Rewind(binding, self._records, self._despawned)
        for slot, name in self._algorithms.items():
            if engine.slots.names[slot] != name:
                engine.slots.choose(slot, name)
        rewind.detach()
        self._put_tables(binding.store)
        changes = rewind.attach()
        binding.hierarchy.rebuild()
        database.last_id = self._last_id
        database.deferred_deletes.clear()
        database.deferred_deletes.update(self._deferred_deletes)
        binding.destroyed[:], binding.pending_joint_events[:] = self._events
        put_back(self._contents)
        vars(engine.settings).update(self._settings, _edited=True)
        clock.time, clock.accumulator, clock.alpha = self._clock
        follow_listeners(engine, self._listener_flags)

        for plugin, state in self._plugins:
            if any(plugin is each for each in engine.roster.plugins):
                engine.hooks.guarded(engine.roster.load_state, plugin, self._copied(plugin, state))
        for each in changes:
            engine.hooks.guarded(database.tell, *each)

    def _put_tables(self, store: Store) -> None:
        self._engine.tables.write(self._memory)
        if store.state.fat_boxes.count != store.state.fixtures.capacity:
            store.fit_fixtures()
        store.state.wrapped_poses.count = store.state.bodies.capacity
        for rows, owners, free, retired in self._rows:
            rows.owners[:], rows.free[:], rows.retired[:] = owners, free, retired
        pool, (cells, users, spare) = store.shapes, self._pool
        pool.cells, pool.users, pool.free = cells.copy(), users.copy(), _copied_lists(spare)


def _copied_lists(lists: dict[int, list[int]]) -> dict[int, list[int]]:
    return {key: each.copy() for key, each in lists.items()}


def row_keepers(store: Store) -> dict[str, Rows]:
    return {name: rows for name, rows in vars(store).items() if isinstance(rows, Rows)}


def listener_flags(engine: Engine) -> dict[str, bool]:
    """The facts about the listeners on which the tables depend."""
    masks = engine.state.listener_masks
    return {name: getattr(masks, name) for name in ("asks_pairs", "mixes", "tracks_sleep")}


def follow_listeners(engine: Engine, before: dict[str, bool]) -> None:
    """Fit tables that were written under other listeners to those that there are now."""
    state, now = engine.state, listener_flags(engine)
    engine.binding.may_sleep = state.settings.sleep
    rewatch(state)
    if now["tracks_sleep"] and not before["tracks_sleep"]:
        engine.hooks.forget_past_sleep()
    if now["asks_pairs"] != before["asks_pairs"] or now["mixes"] != before["mixes"]:
        engine.binding.refresh_all(refilter=True)
