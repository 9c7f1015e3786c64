"""Many bodies of one design, made in one call."""

from ecsphys.dynamics.bulk import Triple
from ecsphys.dynamics.editing import add_fixture, create_body, finish_fixtures
from ecsphys.jit import Row, Table, kernel, local
from ecsphys.storage.bodies import Birth, Material
from ecsphys.storage.state import State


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
