"""The public API, and the page that lists it."""

import re
import runpy
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest

import ecsphys as ep

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "reference.py"))


def test_the_reference_is_up_to_date():
    assert TOOL["PAGE"].read_text("utf-8") == TOOL["page"](), "Run `python tools/reference.py`."


def test_a_new_public_name_must_be_given_a_topic(monkeypatch):
    monkeypatch.setattr(ep, "__all__", [*ep.__all__, "Novelty"])
    with pytest.raises(LookupError, match="Novelty"):
        TOOL["page"]()


@pytest.mark.parametrize("name", TOOL["MODULES"])
def test_a_public_module_is_both_an_import_and_an_attribute(name):
    assert name in ep.__all__
    assert import_module(f"ecsphys.{name}") is getattr(ep, name)


def test_completion_offers_only_public_names():
    assert {name for name in dir(ep) if not name.startswith("__")} == set(ep.__all__)


def test_the_reference_has_every_member_of_every_class():
    """The tool reads the source, so it could miss what a loop or a decorator adds."""
    classes, missing = TOOL["public_classes"](), []
    for kind in classes:
        listed = set(re.findall(r"[`.](\w+)[`(]", "\n".join(TOOL["members"](kind))))
        listed.update(*(dir(base) for base in kind.__mro__[1:] if base in classes))
        missing += [(kind, name) for name in vars(kind).keys() - listed if name[0] != "_"]
    assert ep.World in classes and not missing


def test_the_version_is_the_installed_one():
    assert ep.__version__ == version("ecsphys")
