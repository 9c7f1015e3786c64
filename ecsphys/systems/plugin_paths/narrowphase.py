"""The narrowphase, manifold and mixer slots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys import maths
from ecsphys.algorithms import outputs
from ecsphys.algorithms.builtin import consulted
from ecsphys.algorithms.protocols import Floats, MaterialPairs, ShapePairs
from ecsphys.bridge.contact_arrays import FRESH, NEEDS_MIX, WorldManifold, replace_manifolds
from ecsphys.bridge.plugin_algorithms import ShapePair, copy_vertices, read_shape_pairs
from ecsphys.collision.convex import SAT
from ecsphys.collision.narrowphase.update import EXTERNAL, accept_plugin_normals, update_contacts
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.fixture_places import fixture_places
from ecsphys.jit import Table, Vec, i32
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.contacts import NO_POINT
from ecsphys.storage.state import State
from ecsphys.systems.plugin_paths.batches import adjust_manifolds, list_rows, world_manifolds
from ecsphys.systems.plugin_paths.delegate import Delegate
from ecsphys.systems.slots import AlgorithmSlots

Rows = NDArray[np.int32]


def after_manifolds(hooks: Dispatcher, finder: Delegate | None, slots: AlgorithmSlots) -> None:
    """`finder` is the narrowphase for which the kernels have left contacts, if they have."""
    if finder:
        _find_normals(finder)
    if builder := slots.delegates.get("manifold"):
        rows = _by_age(hooks.state, list_rows(hooks.state, FRESH).used)
        if len(rows) and (manifolds := builder.attempt(_build, builder, rows)) is not None:
            given: Table[Any] = Table.wrap(WorldManifold, manifolds)
            replace_manifolds(hooks.state, Table.wrap(i32, rows), given)
    if "adjust_manifolds" in hooks.calls:
        adjust_manifolds(hooks)


def _by_age(state: State, rows: Rows) -> Rows:
    return rows[np.argsort(state.contacts.array["key"][rows])]


def mix_new_pairs(hooks: Dispatcher, delegate: Delegate | None) -> None:
    state, owners = hooks.state, hooks.store.fixtures.owners
    state.needs_mix = False
    if delegate is None:
        return
    if delegate.fuller:
        _mix_all(delegate, _by_age(state, list_rows(state, NEEDS_MIX).used))
        return

    def ask(a: int, b: int) -> tuple[float, float]:
        return outputs.mixture(delegate.algorithm.mix(owners[a][0], owners[b][0]))

    for row in _by_age(state, list_rows(state, NEEDS_MIX).used).tolist():
        contact = state.contacts.rows[row]
        contact.needs_mix = False
        if contact.key and (
            mixed := delegate.attempt(ask, contact.fixtures[0], contact.fixtures[1])
        ):
            contact.friction, contact.restitution = mixed
            contact.manifold.friction, contact.manifold.restitution = mixed


def _mix_all(delegate: Delegate, rows: Rows) -> None:
    state = delegate.state
    if not len(rows):
        return
    keys, fixtures = state.contacts.array["key"][rows], state.contacts.array["fixtures"][rows]
    state.contacts.array["needs_mix"][rows] = False
    materials = state.fixtures.array["material"][fixtures]
    pairs = MaterialPairs(
        friction=materials["friction"].astype(np.float64),
        restitution=materials["restitution"].astype(np.float64),
        categories=materials["category"].copy(),
        entities=state.bodies.array["entity"][state.contacts.array["bodies"][rows]],
        fixtures=fixture_places(delegate.hooks.store, fixtures.ravel()).reshape(-1, 2),
    )
    mixed = delegate.attempt(
        lambda: outputs.mixtures(delegate.algorithm.mix_batch(pairs), len(rows))
    )
    if mixed is not None:
        contacts = state.contacts.array
        intact = contacts["key"][rows] == keys
        for name, values in zip(("friction", "restitution"), mixed, strict=True):
            contacts[name][rows[intact]] = contacts["manifold"][name][rows[intact]] = values[intact]


class _Pairs:
    """The pairs of some contacts, all copied before any plugin code can change them."""

    def __init__(self, delegate: Delegate, rows: Rows) -> None:
        state = delegate.state
        table = np.empty(len(rows), dtype_of(ShapePair))
        lent: Table[Any] = Table.wrap(ShapePair, table)
        total = read_shape_pairs(state, Table.wrap(i32, rows), lent)
        sides = table["sides"]
        self.origins, self.margins = sides["position"][:, 0], table["margin"]
        batched = ~table["curved"] & delegate.fuller
        self.batched, single = np.flatnonzero(batched), np.flatnonzero(~batched)
        if len(self.batched):
            vertices = np.empty((total, 2))
            copy_vertices(state, lent, Table.wrap(Vec, vertices))
            arrays = (sides["start"], sides["count"], sides["radius"], self.margins)
            self.batch = ShapePairs(vertices, *(array[self.batched] for array in arrays))
        poses = np.dstack([sides["position"][single], sides["angle"][single]]).tolist()
        fixtures, shape_of = sides["fixture"][single].tolist(), delegate.shape_of
        self.singles = [
            (index, (shape_of(a), tuple(pose_a), shape_of(b), tuple(pose_b)))
            for index, (a, b), (pose_a, pose_b) in zip(
                single.tolist(), fixtures, poses, strict=True
            )
        ]


def _find_normals(delegate: Delegate) -> None:
    state = delegate.state
    rows = _by_age(state, state.active.used["contact"][state.active.used["awaits_plugin"]])
    if not len(rows):
        return
    consulted.method = None
    normals = delegate.attempt(_collide, delegate, rows)
    method = EXTERNAL if consulted.method is None else consulted.method
    contacts, active = state.contacts.array, state.active.used
    if normals is not None:
        intact = contacts["key"][rows] != 0
        intact[intact] = ~active["edited"][contacts["entry"][rows[intact]]]
        taken: Table[int] = Table.wrap(int, rows[intact].astype(np.int64))
        accept_plugin_normals(state, taken, Table.wrap(Vec, normals[intact]), method)
    if active["awaits_plugin"].any():
        seen = active["seen"].copy()
        active["edited"] |= active["awaits_plugin"]
        active["awaits_plugin"] = False
        # What the plugin itself edited must wait for the broadphase, like any other edit.
        waiting = active["edited"] & state.edited
        update_contacts(state, SAT, True)
        active["seen"] |= seen
        active["edited"] |= waiting


def _collide(delegate: Delegate, rows: Rows) -> Floats:
    pairs, algorithm = _Pairs(delegate, rows), delegate.algorithm
    normals = np.zeros((len(rows), 2))
    if count := len(pairs.batched):
        found = algorithm.collide_batch(pairs.batch)
        normals[pairs.batched] = outputs.penetrations(found, count)[1]
    for index, pair in pairs.singles:
        if penetration := outputs.penetration(algorithm.collide(*pair)):
            normals[index] = penetration.normal
    return normals


def _build(delegate: Delegate, rows: Rows) -> NDArray[Any]:
    pairs, algorithm = _Pairs(delegate, rows), delegate.algorithm
    manifolds = world_manifolds(delegate.state, Table.wrap(i32, rows))
    normals, points, gaps = manifolds["normal"], manifolds["points"], manifolds["separations"]
    # The tables hold float32, which is not quite a unit long.
    normals /= maths.hypot(normals[:, :1], normals[:, 1:])
    gaps[:] = NO_POINT
    if len(batched := pairs.batched):
        found = algorithm.manifold_batch(pairs.batch, normals[batched])
        offsets, gaps[batched] = outputs.manifolds(found, len(batched))
        points[batched] = offsets + pairs.origins[batched, None]
    for index, pair in pairs.singles:
        normal, margin = Vec2(*normals[index].tolist()), float(pairs.margins[index])
        if manifold := outputs.manifold(algorithm.manifold(*pair, normal, margin)):
            normals[index] = manifold.normal
            for k, point in enumerate(manifold.points):
                points[index, k], gaps[index, k] = point.point, point.separation
    return manifolds
