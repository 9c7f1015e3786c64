import sys
from dataclasses import dataclass, field
from importlib import metadata
from itertools import product
from types import ModuleType, SimpleNamespace

import esper
import pluggy
import pytest

import ecsphys as ep
from ecsphys.errors import PluginError
from ecsphys.hooks import discovery, specs
from ecsphys_plugins import buoyancy
from ecsphys_plugins.fracture import Fracture


def plugin(**hooks):
    return SimpleNamespace(**{name: ep.hookimpl(function) for name, function in hooks.items()})


@dataclass
class Counter:
    steps: list = field(default_factory=list, compare=False)

    @ep.hookimpl
    def step_end(self, world):
        self.steps.append(world.step_count)


class Everything:
    def pairs(self, boxes):
        return [(i, j) for i in range(len(boxes)) for j in range(i)]


class Busy:
    """Adds one of all that a plugin can."""

    def __init__(self, fails=False):
        self.fails, self.heard = fails, []

    @ep.hookimpl
    def register_algorithms(self, registry):
        registry.add("broadphase", "everything", Everything)

    @ep.hookimpl
    def plugin_added(self, world):
        world.broadphase = "everything"
        world.add_system(lambda world, dt: self.heard.append("system"), after="narrowphase")
        world.on_begin()(lambda a, b, contact: self.heard.append("begin"))
        world.observe("late", added=lambda entity, tag: self.heard.append("late"))
        esper.create_entity(Counter())
        if self.fails:
            raise RuntimeError("halfway")

    @ep.hookimpl
    def step_end(self):
        self.heard.append("end")


def landing():
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
    world.spawn(ep.Transform((0, 0.6)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    return world


def test_plugins_load_as_objects_modules_and_names():
    counter, module, dts = Counter(), ModuleType("mine"), []
    module.step_begin = ep.hookimpl(lambda dt: dts.append(dt))
    world = ep.World(plugins=[counter, module, "buoyancy", "fracture"])
    world.step(2)
    assert (counter.steps, dts) == ([1, 2], [1 / 60] * 2)
    assert list(world.plugins)[:3] == [counter, module, buoyancy]
    assert isinstance(world.plugins["fracture"], Fracture)
    assert world.plugins["fracture"] is not ep.World(plugins=["fracture"]).plugins["fracture"]


def test_installed_plugin_is_not_active_until_added_and_goes_by_its_name():
    world = ep.World(plugins=[Fracture()])
    assert ("fracture" in world.plugins, "buoyancy" in world.plugins) == (True, False)
    with pytest.raises(PluginError, match="already"):
        world.plugins.add("fracture")
    world.plugins.remove("fracture")
    assert len(world.plugins) == 0


def test_plugins_that_compare_equal_are_kept_apart():
    first, second = Counter(), Counter()
    world = ep.World(plugins=[first, second])
    world.step()
    with pytest.raises(KeyError):
        world.plugins.remove(Counter())
    world.plugins.remove(second)
    world.step()
    assert (first.steps, second.steps) == ([1, 2], [1])


def test_order_is_pluggys_for_every_mix_of_tryfirst_and_trylast():
    for options in product([{}, {"tryfirst": True}, {"trylast": True}], repeat=4):
        heard = []
        plugins = [
            SimpleNamespace(
                index=index,
                step_end=ep.hookimpl(**chosen)(lambda i=index, heard=heard: heard.append(i)),
            )
            for index, chosen in enumerate(options)
        ]
        manager = pluggy.PluginManager("ecsphys")
        manager.add_hookspecs(specs)
        for each in plugins:
            manager.register(each)
        manager.hook.step_end(world=None, dt=0)
        ep.World(plugins=plugins).step()
        assert heard[4:] == heard[:4]


def test_specname_defaults_keywords_and_optional_hooks_work():
    heard = []

    class Varied:
        @ep.hookimpl(specname="step_end")
        def defaulted(self, dt=None, mine="kept", world=None):
            heard.append((dt, mine, world))

        @staticmethod
        @ep.hookimpl(specname="step_end", trylast=True)
        def keyword(*, dt):
            heard.append(dt)

        @ep.hookimpl(optionalhook=True)
        def from_a_later_version(self): ...

    world = ep.World(plugins=[Varied()])
    world.step()
    assert heard == [(1 / 60, "kept", world), 1 / 60]


def generator(world):
    yield


def offering(*arguments):
    return plugin(register_algorithms=lambda registry: registry.add(*arguments))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (plugin(contact_begins=lambda: None), "Did you mean 'contact_begin'"),
        (plugin(pre_solve=lambda contcat: None), "pre_solve: Unknown argument.*mean 'contact'"),
        (Counter, r"is a class; pass an instance, Counter\(\)"),
        (generator, "is a function"),
        (SimpleNamespace(step_end=lambda: None), "mark step_end with @ecsphys.hookimpl"),
        (None, "implements no hook"),
        (SimpleNamespace(step_end=ep.hookimpl(wrapper=True)(lambda: (yield))), "tryfirst=True"),
        (plugin(step_end=generator), "cannot yield"),
        ("bouyancy", "Did you mean 'buoyancy'"),
        (offering("boardphase", "x", Everything), "Did you mean 'broadphase'"),
        (offering("broadphase", "x", Everything()), "give the class"),
        (offering("broadphase", "tree", Everything), "so does ecsphys"),
    ],
)
def test_mistake_fails_at_registration_with_the_way_out(bad, message):
    world = ep.World()
    with pytest.raises(ep.EcsphysError, match=message):
        world.plugins.add(bad)
    assert len(world.plugins) == 0
    world.step()


def test_failed_add_leaves_the_world_as_it_was():
    world, untouched, busy = landing(), landing(), Busy(fails=True)
    systems = world.systems
    with pytest.raises(RuntimeError, match="halfway"):
        world.plugins.add(busy)
    assert (world.systems, world.broadphase, len(world.entities)) == (systems, "tree", 2)
    world.spawn("late")
    world.step(30)
    untouched.step(30)
    assert busy.heard == []
    assert world.state_hash() == untouched.state_hash()
    world.plugins.add(Busy())


def test_removal_in_mid_step_takes_the_plugins_algorithm_systems_and_listeners_along():
    world, busy = landing(), Busy()
    world.plugins.add(busy)
    world.plugins.add(
        plugin(step_solved=lambda world: world.step_count == 2 and world.plugins.remove(busy))
    )
    world.step(30)
    world.spawn("late")
    assert busy.heard == ["system", "end"]
    assert (world.broadphase, world.stats.contacts) == ("tree", 1)
    with pytest.raises(ep.EcsphysError, match="Unknown broadphase"):
        world.broadphase = "everything"


def test_plugin_removed_by_an_earlier_listener_of_the_same_hook_is_not_called():
    counter = Counter()
    world = ep.World(
        plugins=[counter, plugin(step_end=lambda world: world.plugins.remove(counter))]
    )
    world.step()
    assert counter.steps == []


def test_plugin_goes_even_if_its_farewell_raises():
    rude = plugin(plugin_removed=lambda: 1 / 0)
    world = ep.World(plugins=[rude])
    with pytest.raises(ZeroDivisionError):
        world.plugins.remove(rude)
    assert rude not in world.plugins


def test_unknown_algorithm_names_the_installed_plugin_that_has_it(monkeypatch):
    module = ModuleType("installed")
    module.Busy = Busy
    monkeypatch.setitem(sys.modules, "installed", module)
    points = {
        name: metadata.EntryPoint(name, value, discovery.GROUP)
        for name, value in [("broken", "no_such_module"), ("busy", "installed:Busy")]
    }
    monkeypatch.setattr(discovery, "installed", lambda: points)
    with pytest.raises(ep.EcsphysError, match=r"World\(plugins=\['busy'\]\)"):
        ep.World(broadphase="everything")
    with pytest.raises(PluginError, match=r"'broken' \(no_such_module\) cannot be imported"):
        ep.World(plugins=["broken"])
    with pytest.raises(ep.EcsphysError, match="Did you mean 'tree'"):
        ep.World(broadphase="tre")
    assert ep.World(plugins=["busy"], broadphase="everything").broadphase == "everything"
