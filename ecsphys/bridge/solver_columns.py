"""The arrays of the solver slot, as kernels see them. Each has the name that its protocol gives it.

Python lends the arrays. One with two numbers or vectors for each row has twice as many items here.
"""

from ecsphys.jit import Row, Table, Vec, inner, select
from ecsphys.storage.bodies import Body
from ecsphys.storage.contacts import NO_POINT, Contact
from ecsphys.storage.state import State


class BodyColumns(Row):
    velocities: Table[Vec]
    angular_velocities: Table[float]
    inverse_masses: Table[float]
    inverse_inertias: Table[float]
    accelerations: Table[Vec]
    angular_accelerations: Table[float]
    linear_damping: Table[float]
    angular_damping: Table[float]


class ContactColumns(Row):
    bodies: Table[int]
    normals: Table[Vec]
    counts: Table[int]
    anchors_a: Table[Vec]
    anchors_b: Table[Vec]
    separations: Table[float]
    friction: Table[float]
    restitution: Table[float]
    tangent_speeds: Table[float]
    rolling_resistance: Table[float]
    normal_impulses: Table[float]
    tangent_impulses: Table[float]


class SolutionColumns(Row):
    velocities: Table[Vec]
    angular_velocities: Table[float]
    offsets: Table[Vec]
    turns: Table[float]
    normal_impulses: Table[float]
    tangent_impulses: Table[float]


@inner
def acceleration_of(s: State, body: Body) -> Vec:
    weight = s.gravity * select(body.inverse_mass > 0.0, body.options.gravity_scale, 0.0)
    return weight + body.force * body.inverse_mass


@inner
def differ(a: Vec, b: Vec) -> bool:
    return (a.x != b.x) | (a.y != b.y)


@inner
def _inverse(value: float) -> float:
    return 1.0 / value if value > 0.0 else 0.0


@inner
def write_body(columns: BodyColumns, index: int, body: Body) -> None:
    """Give a body a row's motion and load. Its weight is part of that load."""
    body.velocity, body.spin = columns.velocities[index], columns.angular_velocities[index]
    body.inverse_mass = columns.inverse_masses[index]
    body.inverse_inertia = columns.inverse_inertias[index]
    body.mass, body.inertia = _inverse(body.inverse_mass), _inverse(body.inverse_inertia)
    body.force = columns.accelerations[index] * body.mass
    body.torque = columns.angular_accelerations[index] * body.inertia
    body.has_force, body.options.gravity_scale = True, 0.0
    body.options.linear_damping = columns.linear_damping[index]
    body.options.angular_damping = columns.angular_damping[index]


@inner
def write_contact(columns: ContactColumns, index: int, contact: Contact, substeps: int) -> None:
    """Give a contact a row's manifold and impulses. Its `count` is already right."""
    manifold, impulses = contact.manifold, contact.impulses
    manifold.normal = columns.normals[index]
    manifold.friction, manifold.restitution = columns.friction[index], columns.restitution[index]
    manifold.tangent_speed = columns.tangent_speeds[index]
    manifold.rolling_resistance = columns.rolling_resistance[index]
    for k in range(2):
        present = k < contact.count
        manifold.anchor_a[k] = columns.anchors_a[2 * index + k]
        manifold.anchor_b[k] = columns.anchors_b[2 * index + k]
        manifold.separation[k] = select(present, columns.separations[2 * index + k], NO_POINT)
        impulses.normal[k] = select(present, columns.normal_impulses[2 * index + k] / substeps, 0.0)
    impulses.tangent = columns.tangent_impulses[index] / substeps


@inner
def read_impulses(contact: Contact, out: SolutionColumns, index: int) -> None:
    """The soft step's totals are exact. Its last sub-step says how two points share them."""
    impulses = contact.impulses
    first = impulses.normal[0] + 1e-30
    second = select(contact.count == 2, impulses.normal[1] + 1e-30, 0.0)
    scale = impulses.step_normal / (first + second)
    out.normal_impulses[2 * index], out.normal_impulses[2 * index + 1] = (
        first * scale,
        second * scale,
    )
    out.tangent_impulses[index] = impulses.step_tangent
