"""The checked, immutable settings of a `RigidBody`."""

from typing import Any, NamedTuple

from ecsphys import checks
from ecsphys.components.base import cached_check
from ecsphys.geometry.vector import Vec2, vector
from ecsphys.jit.rows import layout_of
from ecsphys.storage.bodies import BodyOptions

KINDS = ("static", "kinematic", "dynamic")


class Options(NamedTuple):
    kind: str
    bullet: bool
    can_sleep: bool
    fixed_rotation: bool
    fixed_translation: bool
    gravity_scale: float
    linear_damping: float
    angular_damping: float
    enabled: bool
    all_contacts: bool
    center_of_mass: Vec2 | None
    mass: float | None
    inertia: float | None
    packed: bytes


@cached_check
def check_options(*values: Any) -> Options:
    """Takes the fields of `Options` in order, without the last."""
    given = Options._make((*values, b""))
    kind = checks.choice(given.kind, "kind of body", KINDS)
    plain = (
        checks.flag(given.bullet, "bullet"),
        checks.flag(given.can_sleep, "can_sleep"),
        checks.flag(given.fixed_rotation, "fixed_rotation"),
        checks.flag(given.fixed_translation, "fixed_translation"),
        checks.number(given.gravity_scale, "gravity_scale"),
        checks.non_negative(given.linear_damping, "linear_damping"),
        checks.non_negative(given.angular_damping, "angular_damping"),
        checks.flag(given.enabled, "enabled"),
        checks.flag(given.all_contacts, "all_contacts"),
    )
    center = given.center_of_mass
    center = None if center is None else vector(center, "center_of_mass")
    mass = None if given.mass is None else checks.positive(given.mass, "mass")
    inertia = None if given.inertia is None else checks.positive(given.inertia, "inertia")
    overrides = (center is not None, *(center or (0.0, 0.0)), mass or 0.0, inertia or 0.0)
    packed = layout_of(BodyOptions).pack(KINDS.index(kind), *plain, *overrides)
    return Options(kind, *plain, center, mass, inertia, packed)


def edited(options: Options, **changes: Any) -> Options:
    result: Options = check_options(*options._replace(**changes)[:-1])
    return result
