"""A moment of one world, kept in memory."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from ecsphys.bridge.contact_events import rewatch
from ecsphys.errors import SaveError
from ecsphys.storage.bodies import AT_REST
from ecsphys.storage.store import Rows, Store
from ecsphys.systems.context import Pipeline
from ecsphys.world.saving.contents import find_parts, note_contents, put_back
from ecsphys.world.saving.records import Rewind, record_of, take_records

if TYPE_CHECKING:
    from ecsphys.world.saving.methods import Saving

_UNSAVED = object()


class Snapshot:
    """What `world.snapshot()` returns. It can be restored any number of times, in any order."""

    def __init__(self, world: Saving) -> None:
        database, physics, pipeline = world._database, world._physics, world._pipeline
        self._world = world
        states = plugin_states(pipeline)
        self._records = take_records(database)
        self._departed = {each: record_of(each, each._remains or {}) for each in database.departed}
        loose = [record for record in self._records.values() if record.own or record.data]
        loose += self._departed.values()
        own = [each for record in loose for each in record.own]
        self._contents = note_contents(own, [each for record in loose for each in record.data])
        # A plugin's state is copied, but what it refers to in the world is not.
        kept = [world, *own, *find_parts([state for _, state in states])] if states else []
        self._kept = {id(each): each for each in kept}
        self._plugins = [(plugin, self._copied(plugin, state)) for plugin, state in states]
        self._memory = world._tables.read()
        self._rows = [
            (rows, rows.owners.copy(), rows.free.copy(), rows.retired.copy())
            for rows in row_keepers(physics.store).values()
        ]
        pool = physics.store.shapes
        self._pool = pool.cells.copy(), pool.users.copy(), _copied_lists(pool.free)
        self._last_id, self._doomed = database.last_id, set.copy(database.doomed)
        self._news = physics.destroyed.copy(), physics.joint_news.copy()
        self._settings = vars(world._settings).copy()
        self._clock = world._time, world._accumulator, physics.alpha
        self._step_count = world._state.step
        self._algorithms = pipeline.algorithm_names.copy()
        self._audience = audience_of(pipeline)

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
        try:
            return deepcopy(state, self._kept.copy())
        except TypeError as error:
            raise SaveError(f"The state of {plugin!r} is not plain data: {error}.") from error

    def _restore(self) -> None:
        """Errors from game code are left in the pipeline."""
        world = self._world
        database, physics, pipeline = world._database, world._physics, world._pipeline
        rewind = Rewind(physics, self._records, self._departed)
        for slot, name in self._algorithms.items():
            if pipeline.algorithm_names[slot] != name:
                pipeline.choose(slot, name)
        rewind.let_go()
        self._put_tables(physics.store)
        news = rewind.take_on()
        database.last_id = self._last_id
        database.doomed.clear()
        database.doomed.update(self._doomed)
        physics.destroyed[:], physics.joint_news[:] = self._news
        put_back(self._contents)
        vars(world._settings).update(self._settings, _edited=True)
        world._time, world._accumulator, physics.alpha = self._clock
        follow_listeners(pipeline, self._audience)

        for plugin, state in self._plugins:
            if any(plugin is each for each in pipeline.plugins):
                pipeline.guarded(load_state, pipeline, plugin, self._copied(plugin, state))
        for each in news:
            pipeline.guarded(database._tell, *each)

    def _put_tables(self, store: Store) -> None:
        self._world._tables.write(self._memory)
        if store.state.boxes.count != store.state.fixtures.capacity:
            store.fit_fixtures()
        store.state.traces.count = store.state.bodies.capacity
        for rows, owners, free, retired in self._rows:
            rows.owners[:], rows.free[:], rows.retired[:] = owners, free, retired
        pool, (cells, users, spare) = store.shapes, self._pool
        pool.cells, pool.users, pool.free = cells.copy(), users.copy(), _copied_lists(spare)


def _copied_lists(lists: dict[int, list[int]]) -> dict[int, list[int]]:
    return {key: each.copy() for key, each in lists.items()}


def row_keepers(store: Store) -> dict[str, Rows]:
    return {name: rows for name, rows in vars(store).items() if isinstance(rows, Rows)}


def plugin_states(pipeline: Pipeline) -> list[tuple[Any, Any]]:
    if "save_state" not in pipeline.hooks:
        return []
    plugins = pipeline.plugins
    return [
        (plugin, plugins._call_one(plugin, "save_state", world=pipeline.world))
        for plugin in plugins
        if plugins._implements(plugin, "save_state")
    ]


def load_state(pipeline: Pipeline, plugin: Any, state: Any) -> None:
    pipeline.plugins._call_one(plugin, "load_state", world=pipeline.world, state=state)


def audience_of(pipeline: Pipeline) -> dict[str, bool]:
    """The facts about the listeners on which the tables depend."""
    audience = pipeline.state.audience
    return {name: getattr(audience, name) for name in ("asks_pairs", "mixes", "tracks_sleep")}


def follow_listeners(pipeline: Pipeline, before: dict[str, bool]) -> None:
    """Fit tables that were written under other listeners to those that there are now."""
    state, now = pipeline.state, audience_of(pipeline)
    pipeline.physics.may_sleep = state.tuning.sleep
    rewatch(state)
    if now["tracks_sleep"] and not before["tracks_sleep"]:
        bodies = state.bodies.used
        bodies["announced_asleep"] = bodies["slot"] == AT_REST
    if now["asks_pairs"] != before["asks_pairs"] or now["mixes"] != before["mixes"]:
        pipeline.physics.refresh_all(refilter=True)
