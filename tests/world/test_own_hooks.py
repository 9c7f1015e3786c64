import pytest

import ecsphys as ep
from ecsphys.errors import PluginError


@ep.hookspec
def bell_rang(world, pitch, loud=False):
    """A bell has rung."""


def listener(function, name="bell_rang", **options):
    return type("Listener", (), {name: staticmethod(ep.hookimpl(**options)(function))})()


def test_a_declared_hook_reaches_the_plugins_of_that_world_in_pluggys_order():
    plugins = [listener(lambda pitch: pitch), listener(lambda loud: loud), listener(lambda: None)]
    world, other = ep.World(plugins=plugins), ep.World()
    assert (bell_rang(world, 440), bell_rang(other, 440)) == ([False, 440], [])
    world.plugins.remove(plugins[0])
    assert bell_rang(world, 1, loud=True) == [True]


def test_mistakes_in_implementing_or_declaring_one_fail_at_once():
    with pytest.raises(PluginError, match="bell_rang"):
        ep.World(plugins=[listener(lambda: 0, "bell_rung")])
    with pytest.raises(PluginError, match="pitch"):
        ep.World(plugins=[listener(lambda pich: 0)])
    with pytest.raises(TypeError, match="takes a world first"):
        bell_rang(440, 1)

    def step_end(world): ...
    def worldless(pitch): ...
    def rival(world): ...

    rival.__name__, rival.__module__ = "bell_rang", "elsewhere"
    for function, message in {
        step_end: "ecsphys has",
        worldless: "first",
        rival: "already",
    }.items():
        with pytest.raises(PluginError, match=message):
            ep.hookspec(function)


def test_an_optional_implementation_may_join_before_its_hook_is_declared():
    world = ep.World(plugins=[listener(lambda size: size, "gong_struck", optionalhook=True)])

    @ep.hookspec
    def gong_struck(world, size): ...

    assert [gong_struck(world, size) for size in (3, 4)] == [[3], [4]]


def test_every_listener_is_told_though_one_raises_and_a_step_finishes_first():
    heard = []
    world = ep.World(plugins=[listener(lambda pitch: heard.append(pitch)), listener(lambda: 1 / 0)])
    with pytest.raises(ZeroDivisionError):
        bell_rang(world, 1)
    world.add_system(lambda world, dt: heard.append(bell_rang(world, 2)))
    with pytest.raises(ZeroDivisionError):
        world.step()
    assert heard == [1, 2, []]
