"""Random use of everything at once, with Ctrl-C and a second thread, and checks after each move.

For a long run: `NUMBA_BOUNDSCHECK=1 python tests/world/fuzz/machine.py SECONDS [SEED]`.
"""

import copy
import gc
import inspect
import signal
import sys
import tempfile
import time
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from moves import (
    COUNTS,
    EVERY_KEY,
    HOOKS,
    MOVES,
    NEED_QUIET,
    Friend,
    Fussy,
    Ledger,
    meddler,
    play,
    spawn,
    step,
)

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.components.records import record_of
from ecsphys.ecs import turns
from ecsphys.jit.functions import CHECKED


def check_pairs(world):
    """Against brute force: fixtures whose boxes overlap have a contact, unless forbidden."""
    state = world._engine.state
    fixtures, contacts = state.fixtures.used, state.contacts.used
    rows = np.flatnonzero((fixtures["tree"] >= 0) & ~fixtures["moved"])
    own, boxes = fixtures[rows], state.fat_boxes.array[rows]
    near = (boxes["low"][:, None] <= boxes["high"][None]).all(axis=2)
    plain = (own["material"]["mask"] == -1) & (own["material"]["group"] == 0)
    wanted = near & near.T & plain & plain[:, None] & (own["tree"] == 2)
    wanted &= own["body"] != own["body"][:, None]
    found = {frozenset(pair) for pair in contacts["fixtures"][contacts["key"] != 0].tolist()}
    joined = {frozenset((j.a._row, j.b._row)) for j in world.joints() if not j.collide}
    for pair in rows[np.argwhere(wanted)]:
        assert frozenset(pair) in found or frozenset(fixtures["body"][pair]) in joined
    assert not joined & {frozenset(pair) for pair in contacts["bodies"][contacts["key"] != 0]}


def check_world(world):
    check_tables(world._engine.binding)
    check_pairs(world)
    database, scanned = world._engine.database, {}
    for entity in world.entities:
        for key in entity._components:
            scanned.setdefault(key, set()).add(entity)
    assert database.index == scanned and world.entities == sorted(world.entities)
    moving = [entity for entity, body in world.query(ep.RigidBody) if body.kind != "static"]
    assert list(world.bodies) == [entity for entity in moving if ep.Transform in entity]
    for entity, record in database.records.items():
        assert record == record_of(entity, entity._components)
    if not world._engine.binding.has_pending_events():
        contacts = [contact for entity in world.entities for contact in world.contacts(entity)]
        (ledger,) = (plugin for plugin in world.plugins if isinstance(plugin, Ledger))
        assert ledger.open == {frozenset((each.fixture_a, each.fixture_b)) for each in contacts}


def summary(world):
    friends = [(int(entity), friend.visits) for entity, friend in world.query(Friend)]
    return world.state_hash(), [*map(int, world.entities)], friends, world.time


@contextmanager
def ctrl_c(moments):
    """Presses at the nth places where Python would run a signal's handler."""
    places, pressed = count(1), []

    def profile(frame, event, argument):
        # Closing a generator looks like a call, but runs no instruction at which a handler could.
        if event == "call" and frame.f_code.co_flags & inspect.CO_GENERATOR:
            return
        if event in ("call", "c_return") and next(places) in moments:
            names = [each.f_code.co_qualname for each, _ in traceback.walk_stack(frame)]
            # A second press would cut the ledger's own sums short. No Python program can help one
            # that comes as an `__exit__` begins, or before the `try` here.
            spared = pressed and any(name.startswith("Ledger") for name in names)
            if "play" in names and not spared and "World.__exit__" not in names:
                pressed.append(frame.f_code.co_qualname)
                signal.getsignal(signal.SIGINT)(signal.SIGINT, frame)

    gc.disable()  # Python ignores what a collection's callbacks raise.
    sys.setprofile(profile)
    try:
        yield pressed
    finally:
        sys.setprofile(None)
        gc.enable()


moves = st.lists(st.tuples(st.sampled_from(MOVES), st.integers(0, 2**32)), min_size=1, max_size=8)


class Machine(RuleBasedStateMachine):
    @initialize(
        hooks=st.lists(st.sampled_from(HOOKS), unique=True), rate=st.sampled_from((0.01, 0.2))
    )
    def start(self, hooks, rate):
        COUNTS["worlds"] += 1
        self.meddler, self.snapshots, self.listeners = meddler(hooks, rate), [], []
        self.world = ep.World(plugins=[Ledger(), self.meddler()])
        self.world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)), "blue")
        for number in range(4):
            play(self.world, spawn, number + len(hooks))

    @rule(moves=moves)
    def move(self, moves):
        for move in moves:
            play(self.world, *move)
            check_world(self.world)

    @rule(moves=moves, moment=st.integers(1, 3000), again=st.sampled_from((0, 0, 1, 40)))
    def interrupt(self, moves, moment, again):
        """Ctrl-C, once or twice, and then the save that a game would make on its way out."""
        for move, number in moves:
            first = 1 + (moment + number) % (moment if move is step else 300)
            try:
                with ctrl_c({first, first + again}) as pressed:
                    play(self.world, move, number)
            except KeyboardInterrupt:
                COUNTS["interrupts"] += 1
            else:
                assert not pressed
            check_world(self.world)
        assert summary(self.through_file()) == summary(self.world)

    @rule(ours=moves, theirs=moves, way=st.integers(0, 2))
    def share(self, ours, theirs, way):
        """Two threads make moves at once, and the second also copies the world and plays that."""
        world = self.world

        def make(moves):
            for move, number in moves:
                if move in NEED_QUIET:
                    world._engine.turn.run(play, world, move, number)
                else:
                    play(world, move, number)

        def second():
            make(theirs)
            if way:
                twin = self.through_file() if way == 1 else copy.deepcopy(world)
                for move in theirs:
                    play(twin, *move)
                check_world(twin)

        COUNTS["threads"] += 1
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(second)
            make(ours)
        other.result()

    def through_file(self):
        with tempfile.TemporaryDirectory() as folder:
            self.world.save(path := Path(folder, "world"))
            return ep.World.load(path, [Friend, Fussy], [Ledger(), self.meddler()])

    @rule(number=st.integers(0, 999))
    def listen(self, number):
        r, world = Random(number), self.world
        if self.listeners and r.random() < 0.4:
            self.listeners.pop().cancel()
        else:
            decorate = r.choice((world.on_begin, world.on_end, world.on_hit, world.on_pre_solve))
            filters = r.choices((*EVERY_KEY, ep.Joint, *world.entities), k=r.randint(1, 2))
            self.listeners.append(decorate(*filters)(lambda *_: None))

    @rule()
    def snapshot(self):
        self.snapshots.append((self.world.snapshot(), summary(self.world)))

    @precondition(lambda self: self.snapshots)
    @rule(index=st.integers(0, 9))
    def restore(self, index):
        self.go_back(*self.snapshots[index % len(self.snapshots)])

    def go_back(self, snapshot, expected):
        COUNTS["restores"] += 1
        meddling = list(self.world.plugins)[1]
        meddling.busy = True
        self.world.restore(snapshot)
        meddling.busy = False
        assert summary(self.world) == expected

    @rule(moves=moves, by_file=st.booleans())
    def replay(self, moves, by_file):
        world, before = self.world, summary(self.world)
        twin = self.through_file() if by_file else copy.deepcopy(world)
        COUNTS["copies"] += 1
        snapshot, moves = world.snapshot(), [*moves, (step, 0)]
        first = [(play(world, *move), summary(world)) for move in moves]
        self.go_back(snapshot, before)
        for again in (world, twin):
            assert [(play(again, *move), summary(again)) for move in moves] == first
        check_world(twin)

    @invariant()
    def all_is_in_order(self):
        check_world(self.world)


def run(examples, number):
    options = settings(
        max_examples=examples,
        stateful_step_count=30,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
        report_multiple_bugs=False,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ep.EcsphysWarning)
        run_state_machine_as_test(seed(number)(lambda: Machine()), settings=options)


if __name__ == "__main__":
    assert CHECKED, "Set NUMBA_BOUNDSCHECK=1."
    # A job in the background ignores Ctrl-C, and may be kept waiting for the processor.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    turns.PATIENCE = 120
    sys.setswitchinterval(1e-4)
    started, number = time.monotonic(), int(sys.argv[2]) if sys.argv[2:] else 0
    while not COUNTS or time.monotonic() - started < float(sys.argv[1]):
        print(f"seed {number}", file=sys.stderr, flush=True)
        run(12, number)
        number += 1
    print(f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU: {dict(COUNTS)}")
