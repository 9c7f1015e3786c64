"""A program written against a release finds all that it used, and can call it as it did."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import ecsphys as ep

HERE = Path(__file__).parent
surface = SimpleNamespace(**runpy.run_path(HERE / "surface.py"))
releases = pytest.mark.parametrize("release", sorted(each.name for each in HERE.glob("[0-9]*")))


def pinned(release):
    return (HERE / release / surface.FILE).read_text("utf-8").splitlines()


@releases
def test_all_that_was_public_is_still_there(release):
    found = surface.breaks(pinned(release), surface.listing())
    assert not found, "\n".join([f"This would break programs for release {release}:", *found])


@releases
def test_a_plugin_may_still_ask_each_hook_for_all_its_arguments(release):
    hooks = {}
    for (subject, _), arguments in surface.facts_of(pinned(release)).items():
        if subject.startswith("hook "):
            function = eval(f"lambda {', '.join(arguments.split())}: None")
            hooks[subject.removeprefix("hook ")] = ep.hookimpl(function)
    plugin = SimpleNamespace(**hooks)
    assert len(hooks) >= 31 and plugin in ep.World(plugins=[plugin]).plugins


def test_the_queries_take_their_keywords():
    """A signature shows only `**options`."""
    world = ep.World()
    gate = world.spawn(ep.Collider(ep.Circle(1), sensor=True))
    assert world.raycast((-5, 0), (5, 0), sensors=True).entity is gate
    for option in ({"ignore": gate}, {"filter": ep.Filter(mask=2)}, {"where": lambda _: False}):
        assert world.raycast((-5, 0), (5, 0), sensors=True, **option) is None


@pytest.mark.parametrize(
    ("then", "now", "message"),
    [
        ("function (a, b)", "function (a)", "no longer takes b"),
        ("function (a, b)", "function (a, c)", "no longer takes b"),
        ("function (a, b)", "function (b, a)", "no longer takes a in place 1"),
        ("function (a=1)", "function (b=0, a=1)", "no longer takes a in place 1"),
        ("function (a)", "function (*, a)", "no longer takes a in place 1"),
        ("function (a)", "function (a, /)", "no longer takes a"),
        ("function (a=1)", "function (a=2)", "the default of a was 1, and is 2"),
        ("function (a=...)", "function (a)", "the default of a was ..., and is gone"),
        ("function (a)", "function (a, *, b)", "requires the new b"),
        ("function (*rest)", "function (a=0, *rest)", "a takes what went to *"),
        ("function (**options)", "function ()", "no longer takes **"),
        ("method ()", "attribute", "`method ()` is gone"),
        ("attribute assignable", "attribute", "has lost `assignable`"),
        ("extends KeyError", "extends ValueError", "`extends KeyError` is gone"),
        ("offers world dt", "offers world", "has lost `dt`"),
        ("requires pairs", "requires pairs update", "requires the new update"),
        ("unpacks x y", "unpacks x y z", "was `unpacks x y`, and is `unpacks x y z`"),
        ("fields a b", "fields a c b", "was `fields a b`, and is `fields a c b`"),
        ("order a b", "order b a", "was `order a b`, and is `order b a`"),
        ("default 3", "default 5", "was `default 3`, and is `default 5`"),
    ],
)
def test_the_checker_names_a_break(then, now, message):
    assert f"thing: {message}" in surface.breaks([f"thing: {then}"], [f"thing: {now}"])


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("function (a)", "function (a, b=1, *rest, c=2, **options)"),
        ("function (a)", "function (a=1)"),
        ("function (a, /)", "function (b)"),
        ("function (*, a=1, b=2)", "function (b=2, *, a=1)"),
        ("attribute", "attribute assignable"),
        ("offers world", "offers dt world"),
        ("fields a b", "fields a b c"),
        ("order a b", "order a c b"),
    ],
)
def test_the_checker_lets_an_addition_pass(then, now):
    assert surface.breaks([f"thing: {then}"], [f"thing: {now}", "novelty: class"]) == []


def test_only_a_new_command_may_require_a_new_argument():
    then = ["$ ecsphys: command", "$ ecsphys list: command"]
    now = [*then, "$ ecsphys list #1: required", "$ ecsphys x: command", "$ ecsphys x #1: required"]
    assert surface.breaks(then, now) == ["$ ecsphys list #1: is now required"]


def test_edits_of_the_package_reach_the_checker(monkeypatch):
    monkeypatch.setattr(ep, "__all__", [name for name in ep.__all__ if name != "simplify"])
    monkeypatch.setattr(ep, "Bounds", ep.Outline)
    monkeypatch.setattr(ep.World, "step", lambda self, steps=1: None)
    monkeypatch.setattr(ep.Transform, "angle", property(lambda self: 0))
    monkeypatch.delattr(ep.Sound, "__add__")
    assert set(surface.breaks(pinned("1"), surface.listing())) >= {
        "ecsphys.simplify: `function (points, tolerance, method='douglas-peucker', *, closed=True)`"
        " is gone",
        "ecsphys.Bounds: was `unpacks low high`, and is `unpacks points holes`",
        "ecsphys.World.step: no longer takes count",
        "ecsphys.Transform.angle: has lost `assignable`",
        "ecsphys.Sound: has lost `add`",
    }
