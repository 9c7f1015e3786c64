"""The rules that a world's tables, and the Python objects that own their rows, obey between steps.

Kernels do not check their indices, so a loaded file must pass these before any of them reads it.
The tests check them after every move. Each check relies on those before it.
"""

import numpy as np

from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.joints import Joint
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity, kinds_of
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import BEGIN, END, REASONS
from ecsphys.storage.invariants import bodies, constraints, trees
from ecsphys.storage.invariants.rules import lists_exactly, points_at, require, within


def check_tables(binding: TableBinding) -> None:
    """Raise `BrokenRule`, saying which, unless every rule holds."""
    state = binding.state
    _check_rows(binding)
    bodies.check_scalars(state)
    bodies.check_bodies(state)
    bodies.check_targets(state)
    bodies.check_islands(state)
    bodies.check_fixtures(state)
    _check_components(binding)
    constraints.check_contacts(state)
    constraints.check_joints(state)
    _check_joints(binding)
    _check_events(binding)
    for kind, tree in enumerate(binding.store.trees):
        trees.check_tree(state, kind, tree)


def _check_rows(binding: TableBinding) -> None:
    state, store = binding.state, binding.store
    for rows, live in (
        (store.bodies, state.bodies.used["entity"] != 0),
        (store.fixtures, state.fixtures.used["body"] != NONE),
        (store.joints, state.joints.used["serial"] != 0),
    ):
        require(len(rows.owners) == len(live), f"some {rows.name} have no owner")
        unused = np.array(rows.free + rows.retired, np.int64)
        lists_exactly(unused, ~live, f"the list of free {rows.name}")
        require(all(rows.owners[row] is None for row in rows.free), f"free {rows.name} are owned")
    require(not store.joints.retired, "a joint is retired")
    require(state.islands.count <= state.bodies.count + 1, "there are more islands than bodies")


def _check_components(binding: TableBinding) -> None:
    store, state = binding.store, binding.state
    ids = state.bodies.used["entity"].tolist()
    holders, firsts = (state.fixtures.used[name].tolist() for name in ("body", "owner"))
    placed = parts = 0
    for components in binding.database.entities.values():
        entity, row = components.entity, components.entity._row
        require((row != NONE) == (Transform in components), "an entity and its body disagree")
        if row == NONE:
            continue
        placed += 1
        require(store.bodies.owners[row] is entity and ids[row] == int(entity), "a body's entity")
        for fixture in components[Collider]._fixtures if Collider in components else ():
            require(len(fixture._rows) == len(fixture._shape._parts), "a fixture lacks rows")
            parts += len(fixture._rows)
            for part in fixture._rows:
                owner, owning = store.fixtures.owners[part]
                same = owner is fixture and owning is entity
                same = same and holders[part] == row and firsts[part] == fixture._rows[0]
                require(same, "a fixture and its row disagree")
    require(placed == len(store.bodies), "a body has no entity")
    require(parts == len(store.fixtures), "a fixture has no collider")


def _check_joints(binding: TableBinding) -> None:
    table, index = binding.state.joints.used, binding.database.index
    described = zip(table["bodies"].tolist(), table["kind"].tolist(), strict=True)
    for row, (joint, (ends, kind)) in enumerate(
        zip(binding.store.joints.owners, described, strict=True)
    ):
        if joint is not None:
            require(isinstance(joint, Joint) and joint._row == row, "a joint has no component")
            held = joint._entity is not None and joint._entity._components.get(type(joint)) is joint
            require(held and kind == joint._KIND, "a joint has no entity")
            require(type(joint._a) is type(joint._b) is Entity, "a joint's end is no entity")
            require(ends == [joint._a._row, joint._b._row], "a joint and its row disagree")
    components = sum(len(index.get(kind, ())) for kind in kinds_of(Joint))
    require(components == len(binding.store.joints), "a joint has no row")


def _check_events(binding: TableBinding) -> None:
    events, owners = binding.state.events.used, binding.store.fixtures.owners
    require(np.isin(events["event_type"], (BEGIN, END)), "an event has no type")
    within(events["reason"], 0, len(REASONS) - 1, "an event's reason")
    within(events["count"], 0, 2, "an event's count of points")
    if len(events):
        named = np.array([_is_side(owner) for owner in owners], bool)
        points_at(np.stack([events["a"], events["b"]]), named, "an event's fixture")
    for row in binding.store.fixtures.retired:
        require(_is_side(owners[row]), "a removed fixture has no owner")


def _is_side(owner: object) -> bool:
    return type(owner) is tuple and list(map(type, owner)) == [Fixture, Entity]
