"""Pickles of a whole world, and of each public value beside a portrait of what it showed.

To pin release N, add its new values to `values`, and run
`python tests/releases/pickles.py tests/releases/N` with that release installed. A release's
pickles are never rewritten. `pickled-names.txt` lists what they import.
"""

import contextlib
import inspect
import io
import lzma
import math
import pickle
import sys
import tempfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path, PurePath
from types import ModuleType

import esper
import numpy as np

import ecsphys as ep
from ecsphys_plugins import buoyancy, explosions, fields, fracture, liquid, terrain, tracer, tracks

WORLD, VALUES, NAMES = "collapse.pickle.xz", "values.pickle.xz", "pickled-names.txt"
COLLAPSE = Path(__file__).parents[1] / "world" / "saving" / "collapse.py"

# A copy of a world leaves these behind, or they are of the last step and not of the state.
UNPORTRAYED = {"World.systems", "World.stats", "World.shape_revision", "Collider.revision"}
# One is a folder of the machine that looks, and the other has no equality.
UNPORTRAYED |= {"Game.save_folder", "Game.random"}

MAP = """
<map class="cave" width="4" height="3" tilewidth="16" tileheight="16" backgroundcolor="#102030">
 <properties><property name="par" type="int" value="3"/></properties>
 <tileset firstgid="1" name="land" tilewidth="16" tileheight="16" tilecount="2" columns="2">
  <image source="land.png" width="32" height="16" trans="ff00ff"/>
  <tile id="1" type="spike">
   <objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
   <animation><frame tileid="0" duration="100"/><frame tileid="1" duration="250"/></animation>
  </tile>
 </tileset>
 <group id="1" name="back" opacity="0.5">
  <imagelayer id="2" name="sky" repeatx="1" parallaxx="0.5">
   <image source="sky.png" width="64" height="48"/>
  </imagelayer>
 </group>
 <layer id="3" name="ground"><data encoding="csv">0,0,0,0, 0,0,0,2147483650, 1,1,1,1</data></layer>
 <objectgroup id="4" name="things">
  <object id="1" name="prize" type="crate" x="16" y="0" width="16" height="16"/>
  <object id="2" name="route" x="8" y="8"><polyline points="0,0 16,0 16,8"/></object>
  <object id="3" name="sign" x="0" y="0" width="32" height="8"><text bold="1">Hi</text></object>
  <object id="4" name="trap" gid="2" x="32" y="32" width="16" height="16"/>
 </objectgroup>
</map>
"""


def is_ours(thing):
    return type(thing).__module__.startswith("ecsphys")


def attributes(thing):
    """What its public attributes hold. One that ecsphys refuses to give just now is left out."""
    found = {}
    for name in dir(thing):
        # Those of `int`, `float` and `BaseException` are not ours.
        foreign = any(hasattr(b, name) for b in type(thing).__mro__ if b.__module__ == "builtins")
        if name.startswith("_") or foreign or f"{type(thing).__name__}.{name}" in UNPORTRAYED:
            continue
        if isinstance(thing, ep.Entity) and not hasattr(ep.Entity, name):
            continue
        with contextlib.suppress(ep.EcsphysError):
            if not inspect.isroutine(value := getattr(thing, name)) and not name.isupper():
                found[name] = value
    return found


def look(thing, deep):
    """A thing's kind, and its parts by name or else its plain value.

    Unless `deep`, an entity or a world is only named, which ends the cycles through them.
    """
    kind = type(thing).__name__
    if isinstance(thing, ep.World | ep.Entity) and not deep:
        return kind, int(thing) if isinstance(thing, int) else None
    if isinstance(thing, np.ndarray):
        return "array", {"shape": thing.shape, **dict(enumerate(thing.ravel().tolist()))}
    if isinstance(thing, BaseException):
        return kind, str(thing)
    if isinstance(thing, PurePath):
        return "path", thing.name
    if isinstance(thing, ModuleType):
        return "module", thing.__name__
    if isinstance(thing, Mapping):
        return "mapping", {"size": len(thing), **{repr(key): thing[key] for key in thing}}
    if isinstance(thing, set | frozenset):
        return "set", sorted(thing)
    if isinstance(thing, ep.Plugins | list) or type(thing) is tuple:
        return "sequence", {"size": len(thing), **dict(enumerate(thing))}
    if isinstance(thing, ep.Vec2):
        return kind, {"x": thing.x, "y": thing.y}
    if isinstance(thing, ep.Group):
        return "Group", attributes(thing)
    if isinstance(thing, ep.World):
        parts = {f"entity {each}": each.components for each in thing.entities}
        return kind, attributes(thing) | parts | {"tags": [e.tags for e in thing.entities]}
    if is_ours(thing):
        return kind, attributes(thing)
    return "plain", thing.item() if isinstance(thing, np.generic) else thing


def portrait(thing, depth=0, above=()):
    """Plain data that says all that the public API shows of a thing."""
    if any(thing is each for each in above):
        return None
    kind, parts = look(thing, deep=depth <= 1)
    if isinstance(parts, dict):
        parts = {name: portrait(part, depth + 1, (*above, thing)) for name, part in parts.items()}
    return kind, parts


def differences(thing, then, where, depth=0):
    """Where a thing differs from its portrait. What it has gained since is no difference."""
    if then is None:
        return
    old_kind, old = then
    if old_kind == "sequence" and isinstance(thing, tuple):
        thing = tuple(thing)  # It may have become a named tuple.
    kind, new = look(thing, deep=depth <= 1)
    if isinstance(old, dict) and isinstance(new, dict) and kind == old_kind:
        for name in old:
            if name in new:
                yield from differences(new[name], old[name], f"{where}.{name}", depth + 1)
            else:
                yield f"{where}.{name} is gone"
    elif isinstance(old, float) and isinstance(new, float):
        # What is worked out from the stored numbers, such as an area, may round another way.
        if not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12):
            yield f"{where} was {old}, and is {new}"
    elif (kind, new) != then:
        yield f"{where} was {old_kind} {old!r:.80}, and is {thing!r:.80}"


def body(world, at, *extras, **options):
    collider = ep.Collider(ep.Box(1, 1))
    return world.spawn(ep.Transform(at), ep.RigidBody(**options), collider, *extras)


def yard(**options):
    world = ep.World(**options)
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)), "ground")
    return world, ground, body(world, (0, 0.5), "crate"), body(world, (0.25, 1.5))


def named(*things):
    return {type(each).__name__: each for each in things}


def geometry():
    placed = {"offset": (1, 2), "angle": 0.5}
    box, ball = ep.Box(2, 1, 0.125, **placed), ep.Circle(0.5, **placed)
    here, near, far = (0, 0, 0), (0.25, 0.5, 0), (9, 0, 0)
    manifold = ep.manifold(box, here, box, near)
    return named(
        *(box, ball, ep.Capsule((0, 0), (1, 2), 0.25), ep.Segment((0, 1), (2, 3))),
        *(ep.Polygon([(0, 0), (2, 0), (0, 1)], 0.125), ep.RegularPolygon(5, 2, **placed)),
        *(ep.Ellipse(2, 1, **placed), ep.HalfEllipse(2, 1, **placed), ep.Slice(2, 1, **placed)),
        *(ep.Chain([(0, 0), (2, 0), (2, 2)], loop=True), ep.Vec2(3, -4)),
        *(box.bounds(), box.mass_properties(2), *ep.trace_image(np.ones((4, 4)))),
        *(ep.distance(box, here, ball, far), ep.penetration(box, here, ball, near)),
        *(manifold, manifold.points[0], ep.time_of_impact(ball, far, here, box, here, here)),
    )


def components():
    """None of them is spawned."""
    surface = {"density": 2, "friction": 0.25, "restitution": 0.5, "tangent_speed": 1}
    surface |= {"rolling_resistance": 0.125, "filter": ep.Filter(2, 5, -1)}
    fixture = ep.Fixture(ep.Circle(1), **surface, sensor=True, tag="gate", data={"toll": 2})
    options = {"bullet": True, "fixed_rotation": True, "gravity_scale": 0.5, "can_sleep": False}
    options |= {"linear_damping": 0.25, "angular_damping": 0.75, "all_contacts": True}
    options |= {"mass": 3, "inertia": 4, "center_of_mass": (0.5, 0)}
    character = ep.Character(5, 2, gravity=25, coyote_time=0.25, velocity=(1, 2))
    character.control(move=1, jump=True)
    return named(
        ep.Transform((1, 2), 0.5),
        ep.RigidBody(velocity=(1, 2), **options),
        ep.Collider(ep.Box(1, 2), ep.Fixture(ep.Circle(1), tag="head"), **surface),
        *(fixture, ep.OneWay((1, 0)), ep.Path([(0, 0), (3, 4)], 2, "ping-pong", 1), character),
        ep.Style("brown", "white", outline_width=0.5, shapes=[ep.Circle(1)], layer=2),
        ep.Sprite("hero", (1, 2), offset=(0, 1), tint="red", flip_x=True, parallax=(0.5, 1)),
        ep.Animation(["a", "b"], 4, loop=False, time=0.3),
        ep.Text("Hello", 2, color="gold", bold=True, anchor="top left"),
        ep.Particles(color="gold", end_size=0.5, speed=(2, 3), rate=7),
        *(buoyancy.Water(3, 1, (1, 0)), fields.Wind((4, 0), 2), fields.UniformField((0, 1))),
        *(fields.Attractor(5, 1, 0.25), explosions.Explosive(3, 8, 2), fracture.Breakable(5, 1, 6)),
    )


def joints(a, b):
    driven = {"limits": (-1, 2), "motor_speed": 0.5, "hertz": 3, "damping_ratio": 0.25}
    return named(
        ep.RevoluteJoint(a, b, (0, 1), **driven, max_motor_torque=5, collide=True),
        ep.PrismaticJoint(a, b, (0, 1), (1, 0), **driven, max_motor_force=5),
        ep.WheelJoint(a, b, (0, 1), **driven, target_translation=0.25),
        ep.DistanceJoint(a, b, length=2, limits=(1, 3), hertz=2, break_force=900),
        ep.WeldJoint(a, b, (0, 1), angular_hertz=2, break_torque=900),
        ep.MotorJoint(a, b, target=(1, 1), target_angle=0.5, max_force=7),
        ep.PinJoint(b, (0.5, 1.5), target=(1, 3), max_force=7),
        ep.PulleyJoint(a, b, (0, 5), (1, 5), ratio=2, slack=False),
        ep.FrictionJoint(a, b, max_force=2, max_torque=1),
        ep.AngleJoint(a, b, ratio=-2, ratchet=0.25),
    )


def handles():
    """What belongs to a world, and brings it along."""
    world, _, crate, top = yard()
    found = {f"unspawned {name}": joint for name, joint in joints(crate, top).items()}
    world.step(5)
    found |= named(
        *(crate, world.group([top, crate]), world.stats, world.debug_view()),
        *(world.raycast((0, 9), (0, -9)), *world.overlap_point((0, 0.5)), world.nearest((3, 3))),
        world.raycast_batch([(0, 9), (50, 9)], (0, -9)),
    )
    found["Subscription"] = world.observe("crate", removed=print)
    found["Subscription"].cancel()
    found["Contact"], found["Contact, once read"] = (world.contacts(crate)[0] for _ in range(2))
    assert found["Contact, once read"].touching
    found["world.bodies"] = world.bodies
    found["an entity and its parts"] = crate, *crate.components, *crate[ep.Collider].fixtures
    found["despawned Entity"] = body(world, (-5, 5))
    found["despawned Entity"].despawn()

    world, *_ = yard(plugins=[tracer.Tracer(None, only=["time_of_impact"])])
    found |= named(ep.spawn_rope(world, (5, 5), (7, 5), links=2), ep.spawn_ragdoll(world, (9, 0)))
    blast = explosions.explode(world, (-1, 0.5))
    body(world, (-9, 2), velocity=(0, -200))
    world.step()
    event = next(iter(world.plugins)).events[0]
    return found | named(blast, blast.hits[0], event, event.arguments[-1])


def worlds():
    found = {}
    world, *_ = yard(gravity=(1, -5), bounds=((-50, -50), (50, 50)))
    for index in range(10):
        pair = body(world, (3 * index - 15, 5)), body(world, (3 * index - 14, 6))
        world.spawn([*joints(*pair).values()][index])
    body(world, (9, 1), ep.Path([(9, 1), (9, 4)]), ep.OneWay(), kind="kinematic")
    world.spawn(ep.Transform((-9, 1)), ep.Collider(ep.Box(0.5, 1)), ep.Character())
    found["with every joint, a path and a character"] = world

    for name in ("buoyancy", "explosions", "fields", "fracture"):
        found[f"with {name}"], *_ = yard(plugins=[name])
    parts = components()
    found["with buoyancy"].spawn(ep.Collider(ep.Box(9, 4), sensor=True), parts["Water"])
    found["with explosions"].spawn(ep.Transform((2, 1)), parts["Explosive"])
    found["with fields"].spawn(ep.Transform((2, 5)), parts["Wind"], parts["Attractor"])
    body(found["with fracture"], (5, 9), parts["Breakable"])
    found["with tracer"], *_ = yard(plugins=[tracer.Tracer(None, only=["body_sleep"], most=2)])
    for slot, name in [
        ("broadphase", "spatial-hash"),
        ("narrowphase", "mpr"),
        ("solver", "sequential-impulses"),
    ]:
        found[f"with {name}"], *_ = yard(plugins=[name], **{slot: name})
    settings = ep.Settings(substeps=8, ccd="all", sleep=False)
    found["with sap and gjk"], *_ = yard(broadphase="sap", narrowphase="gjk", settings=settings)
    found["with brute and no solver"], *_ = yard(broadphase="brute", solver=None)
    for world in found.values():
        world.step(10)
    return {f"World {name}": world for name, world in found.items()}


def scenery():
    """Tile maps, children, lights and the like, alone and in worlds."""
    tiles = {"#": ep.Tile("wall", solid=True, friction=0.25, tag="wall"), ".": ep.Tile(cost=2)}
    world, _, crate, _ = yard()
    found = named(
        *(ep.Clip(["a", "b"], (0.5, 0.25), loop=False), ep.Layer(sort="y", lit=False)),
        *(ep.Light("gold", 4, spread=1, flicker=0.25), ep.Pose(1, 2, 0.5), tiles["#"]),
        *(ep.TileMap(["#..", "###"], tiles, 0.5), ep.Parent(crate, (0, 1), 0.5)),
        *(ep.ui.Theme(accent="red", gap=3), world.shape_arrays()),
    )
    worlds = {"with a child and a tile map": yard()[0]}
    worlds["with xpbd"], *_ = yard(plugins=["xpbd"], solver="xpbd")
    world = worlds["with a child and a tile map"]
    world.spawn(ep.Transform(), ep.Parent(world.query("crate")[0][0], (2, 0)), ep.Light())
    world.spawn(ep.Transform((5, 0)), ep.TileMap(["#..", "###"], tiles))

    worlds["with liquid"], *_ = yard(plugins=["liquid"])
    worlds["with liquid"].spawn(water := liquid.Liquid(spacing=0.25, density=3))
    water.fill((4, 0), (5, 1))
    worlds["with terrain"], *_ = yard(plugins=["terrain"])
    hill = terrain.Terrain(np.full((8, 8, 4), 255, np.uint8), pixels_per_metre=4)
    worlds["with terrain"].spawn(ep.Transform((5, 0)), hill)
    world, ground, *_ = yard(plugins=["tracks"])
    world.spawn(tracks.PointOnCurve(ground, body(world, (5, 5)), [(5, 5), (7, 3), (9, 3)]))
    pinion, rack = body(world, (-5, 6)), body(world, (-5, 4))
    world.spawn(tracks.RackAndPinion(pinion, rack, (-5, 6), radius=1))
    worlds["with tracks"] = world
    for world in worlds.values():
        world.step(10)
    return found | {f"World {name}": world for name, world in worlds.items()}


def algorithms():
    """A plugin that wraps a built-in algorithm, or keeps what it was given, pickles these."""
    found, kept = {}, []
    for slot in ("broadphase", "narrowphase", "manifold", "toi", "solver", "mixer"):
        for name in ep.World().algorithms(slot):
            found[f"built-in {slot} {name}"] = ep.algorithms.built_in(slot, name)

    class Keeper:
        @ep.hookimpl
        def register_algorithms(self, registry):
            registry.add("solver", "keeper", Keeper)

        def solve(self, bodies, contacts, settings):
            kept[:] = (
                bodies,
                contacts,
                found["built-in solver soft"].solve(bodies, contacts, settings),
            )
            return kept[-1]

    class Clock(esper.Processor):
        def process(self, step):
            found["Step"] = step

    yard(plugins=[Keeper()], solver="keeper")[0].step(2)
    world = ep.World()
    world.add_system(clock := Clock())
    world.step()
    world.remove_system(clock)
    pairs = ep.algorithms.ShapePairs.of([(ep.Box(1, 1), (0, 0, 0), ep.Circle(1), (1, 0, 0))])
    return found | named(*kept, pairs, ep.algorithms.Registry())


def games():
    found = {}

    def level(scene):
        found["Timer"] = scene.after(2, ep.Vec2(1, 2), repeat=True)
        found["Tween"] = scene.tween(ep.Style("red"), 2, opacity=0)

    with ep.Playtest(ep.Game(level, title="Pickled", seed=3)) as play:
        play.click((10, 20))
        play.game.input.turn_wheel(2)
        play.hold("jump", seconds=0.25)
        play.scene.camera.fit((0, 0), (8, 4))
        play.run(0)
        found |= named(play.recording, play.game.input, play.scene.camera)
        game = ep.Game(repr, title="Unplayed", assets="art", seed=3, rate=30)
        game.assets.add("beep", beep := ep.Sound.tone(440, 0.001))
        found |= named(game, game.assets, game.audio, beep)
        return {name: Frozen(each) for name, each in found.items()}


def maps():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "level.tmx").write_text(MAP, "utf-8")
        level = ep.load_map(Path(folder, "level.tmx"))
    world = ep.World()
    level.spawn(world, {"crate": lambda item: [item.collider(), ep.RigidBody()]}, solid=["ground"])
    ((_, placed),), tile = world.query(ep.tiled.Placed), level.tile(2)
    found = named(
        *(level, *level.layers, *level.groups, level.object("trap"), level.object("sign").text),
        *(tile, tile.tileset, tile.image, tile.animation[0], placed),
    )
    return {f"tiled.{name}": each for name, each in found.items()} | {"World of a map": world}


def errors():
    modules = [ep, ep.errors, ep.tiled, ep.testing]
    things = [getattr(module, name) for module in modules for name in dir(module)]
    kinds = [each for each in things if inspect.isclass(each) and issubclass(each, Exception)]
    return named(*(kind("It went wrong.") for kind in kinds))


def values():
    settings = ep.Settings(dt=0.01, substeps=8, ccd="all", sleep=False, max_speed=50)
    plugins = explosions.Explosions(print), fracture.Fracture(print), tracer.Tracer(most=2)
    found = named(ep.Filter(2, 5, -1), ep.TypeFilter(4), settings, *plugins)
    for part in (geometry, components, handles, worlds, scenery, algorithms, games, maps, errors):
        found |= part()
    return found


class Pickler(pickle.Pickler):
    def reducer_override(self, thing):
        """A file's folder and its class are those of the machine that writes it."""
        if isinstance(thing, PurePath):
            return Path, (thing.name,)
        return NotImplemented


class Frozen:
    """A value as it is now: its pickle, and then its portrait, since looking fills caches."""

    def __init__(self, thing):
        Pickler(stream := io.BytesIO()).dump(thing)
        self.data, self.portrait = stream.getvalue(), portrait(thing)


class NameTaker(pickle.Unpickler):
    def __init__(self, data, names):
        super().__init__(io.BytesIO(data))
        self.names = names

    def find_class(self, module, name):
        if module.startswith("ecsphys"):
            self.names.add(f"{module}:{name}")
        return super().find_class(module, name)


def write(folder):
    # As a module of this name, and not as `__main__`, so that a test can offer its classes again.
    sys.path.insert(0, str(COLLAPSE.parent))
    world = pickle.dumps(import_module("collapse").build())
    frozen = {name: x if isinstance(x, Frozen) else Frozen(x) for name, x in values().items()}
    # Each is pickled apart, so that one which no longer opens does not hide the others.
    cases = {name: (each.data, each.portrait) for name, each in frozen.items()}
    # A built-in algorithm's class and attributes are private, so it is judged by what it does.
    cases |= {name: (cases[name][0], None) for name in cases if name.startswith("built-in")}
    names = set()
    for data in (world, *(each.data for each in frozen.values())):
        NameTaker(data, names).load()
    (folder / WORLD).write_bytes(lzma.compress(world))
    (folder / VALUES).write_bytes(lzma.compress(pickle.dumps(cases)))
    (folder / NAMES).write_text("\n".join(sorted(names)) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
