"""Each option reaches the field of its own name, however the declarations are ordered."""

import inspect
import pickle

import pytest

import ecsphys as ep
from ecsphys.components.body_options import CHECKS
from ecsphys.storage.bodies import BodyOptions

DEFAULTS = {name: each.default for name, each in inspect.signature(ep.RigidBody).parameters.items()}


def unusual(name):
    special = {"kind": "kinematic", "center_of_mass": (0.25, 0.5)}
    return special.get(name, not DEFAULTS[name] if isinstance(DEFAULTS[name], bool) else 0.75)


def row_of(body):
    row = BodyOptions.from_buffer_copy(body._options.packed)
    values = {name: getattr(row, name) for name in CHECKS}
    return values | {"center_of_mass": tuple(row.center_of_mass)}


def test_the_row_the_attributes_and_the_keywords_name_the_same_options():
    assert CHECKS.keys() == BodyOptions.FIELDS.keys() - {"has_center_of_mass"}
    assert CHECKS.keys() == DEFAULTS.keys() - {"velocity", "angular_velocity", "asleep"}


@pytest.mark.parametrize("name", CHECKS)
def test_an_option_changes_its_own_field_alone_and_is_copied_and_saved(name, tmp_path):
    value, assigned = unusual(name), ep.RigidBody()
    given = ep.RigidBody(**{name: value})
    setattr(assigned, name, value)
    world = ep.World()
    world.spawn(pickle.loads(pickle.dumps(given)))
    world.save(tmp_path / "world")
    ((_, loaded),) = ep.World.load(tmp_path / "world").query(ep.RigidBody)
    expected = row_of(ep.RigidBody()) | {name: 1 if name == "kind" else value}
    for body in (given, assigned, loaded):
        assert getattr(body, name) == value and row_of(body) == expected
