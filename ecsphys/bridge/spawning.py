"""Bodies made whole in one call: one of a single part, or many of one design."""

from typing import ClassVar

from ecsphys.bridge.body_arrays import Triple
from ecsphys.dynamics.bodies import create_body
from ecsphys.dynamics.fixtures import add_fixture, finish_fixtures
from ecsphys.jit import Row, Table, kernel, local
from ecsphys.storage.bodies import Birth, Material
from ecsphys.storage.state import State, tree_of


class Part(Row):
    """One row of the fixtures that each body gets."""

    geometry: int
    owner: int  # the first part of its fixture
    marks: int
    material: Material


class Clone(Row):
    row: int
    entity: int
    pose: Triple
    velocity: Triple


class Single(Row):
    """A body whose collider is one convex part, as most are."""

    PACKED: ClassVar[bool] = True

    row: int
    fixture: int
    geometry: int
    marks: int
    birth: Birth
    material: Material


@kernel
def create_single(s: State, single: Single) -> bool:
    """Returns whether its tree is now short of room."""
    row, fixture = single.row, single.fixture
    create_body(s, row, single.birth)
    add_fixture(s, fixture, row, single.geometry, fixture, single.marks, single.material)
    tree = tree_of(s, finish_fixtures(s, row, True))
    return tree.size + tree.pending.count > tree.seeds.capacity


@kernel
def create_clones(
    s: State, design: Birth, parts: Table[Part], clones: Table[Clone], fixture_rows: Table[int]
) -> None:
    birth = local(Birth)
    birth.asleep, birth.options = design.asleep, design.options
    for index in range(clones.count):
        clone, first = clones[index], index * parts.count
        birth.entity, birth.position, birth.angle = (
            clone.entity,
            clone.pose.linear,
            clone.pose.angular,
        )
        birth.velocity, birth.spin = clone.velocity.linear, clone.velocity.angular
        create_body(s, clone.row, birth)
        for k in range(parts.count):
            part = parts[k]
            row, owner = fixture_rows[first + k], fixture_rows[first + part.owner]
            add_fixture(s, row, clone.row, part.geometry, owner, part.marks, part.material)
        finish_fixtures(s, clone.row, True)
