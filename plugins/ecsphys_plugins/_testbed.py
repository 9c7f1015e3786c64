"""A testbed scene for each bundled plugin, found through the `ecsphys.testbed` entry points."""

import math
from collections import deque
from typing import Any

from PIL import Image, ImageDraw

import ecsphys as ep
from ecsphys_plugins.buoyancy import Water
from ecsphys_plugins.explosions import Blast, Explosions, Explosive
from ecsphys_plugins.fields import Attractor, UniformField, Wind
from ecsphys_plugins.fracture import Breakable
from ecsphys_plugins.liquid import Liquid
from ecsphys_plugins.terrain import Terrain, draw_terrain
from ecsphys_plugins.tracer import Tracer
from ecsphys_plugins.tracks import PointOnCurve, RackAndPinion

ASSORTED = (
    ep.Box(1.2, 0.8),
    ep.Circle(0.5),
    ep.RegularPolygon(5, 0.6),
    ep.Capsule((-0.4, 0), (0.4, 0), 0.3),
    ep.Ellipse(1.4, 0.8),
)


def _room(scene: ep.Scene, **options: Any) -> ep.World:
    world = scene.create_world(**options)
    walls = (ep.Box(0.5, 14, offset=(side * 12.25, 6.5)) for side in (-1, 1))
    world.spawn(ep.Collider(ep.Box(24, 0.5, offset=(0, -0.25)), *walls), "room")
    scene.camera.fit((-12.5, -1), (12.5, 13.5))
    return world


def _add(
    world: ep.World, x: float, y: float, shape: ep.Shape, *more: object, density: float = 1.0
) -> ep.Entity:
    collider = ep.Collider(shape, density=density)
    return world.spawn(ep.Transform((x, y)), ep.RigidBody(), collider, *more)


def _region(world: ep.World, x: float, y: float, shape: ep.Shape, color: str, what: object) -> None:
    look = ep.Style(color, outline_width=0, opacity=0.25, layer=1)
    world.spawn(ep.Transform((x, y)), ep.Collider(shape, sensor=True), look, what)


def _heap(world: ep.World, count: int) -> None:
    for index in range(count):
        row, column = divmod(index, 12)
        _add(world, 1.8 * column - 10.2 + 0.5 * (row % 2), 2 + 1.4 * row, ASSORTED[index % 5])


def buoyancy(scene: ep.Scene) -> None:
    """Water of density 2, and bodies from a quarter of that to half as much again."""
    world = _room(scene, plugins=["buoyancy"])
    _region(world, 0, 3, ep.Box(24, 6), "#4dd2ff", Water(density=2))
    for index in range(11):
        body = _add(world, 2 * index - 10, 9, ASSORTED[index % 5], density=0.5 + index / 4)
        body[ep.Transform].angle = index


def fields(scene: ep.Scene) -> None:
    """An updraft on the left, a wind along the floor, and an attractor on the right."""
    world = _room(scene, plugins=["fields"])
    _region(world, -9.5, 4, ep.Box(5, 8), "#6bff95", UniformField((0, 16)))
    _region(world, 2.5, 1, ep.Box(19, 2), "#4dd2ff", Wind((-12, 0), drag=1))
    _region(world, 5, 8, ep.Circle(4.5), "#ff8ae2", Attractor(60, falloff=1, core=1))
    for index in range(40):
        _add(world, 2.2 * (index % 10) - 10, 3 + 2.2 * (index // 10), ep.RegularPolygon(6, 0.3))


def explosions(scene: ep.Scene) -> None:
    """A charge on a fuse sets off the next. The wall shields the last stack."""

    def flash(blast: Blast) -> None:
        sparks = ep.Particles(color="#ffd93d", end_color="#ff6b6b00", speed=(3, 12), drag=2)
        scene.burst(sparks, blast.center, 80)

    world = _room(scene, plugins=[Explosions(on_explode=flash)])
    for x in (-8, -4, 0, 6):
        for level in range(6):
            _add(world, x, 0.4 + 0.8 * level, ep.Box(0.8, 0.8))
    world.spawn(ep.Transform((4.5, 3.5)), ep.Collider(ep.Box(0.4, 7)))
    for x, fuse in ((-6, 1.0), (-2, None), (2, None)):
        charge = Explosive(radius=5, impulse=8, fuse=fuse, chain_delay=0.15)
        _add(world, x, 0.4, ep.Box(0.6, 0.8), charge, ep.Style("#ff6b6b"))


def fracture(scene: ep.Scene) -> None:
    """Shapes shatter when they land, and their pieces can break once more."""
    world = _room(scene, plugins=["fracture"])
    shapes = ep.Box(3, 2), ep.Circle(1.3), ep.RegularPolygon(5, 1.5), ep.Ellipse(3.4, 2)
    for index, shape in enumerate(shapes):
        rule = Breakable(speed=5, pieces=5, generations=2)
        _add(world, 5.6 * index - 8.4, 7 + 1.5 * index, shape, rule)[ep.Transform].angle = 0.4


def terrain(scene: ep.Scene) -> None:
    """Ground from a picture. Whatever lands hard digs a crater."""
    world, picture = _room(scene, plugins=["terrain"]), Image.new("RGBA", (768, 224))
    skyline = [(x, 80 + 35 * math.sin(x / 70) + 15 * math.sin(x / 27)) for x in range(0, 769, 4)]
    ImageDraw.Draw(picture).polygon([*skyline, (768, 224), (0, 224)], "#a06a3c")
    world.spawn(ep.Transform((-12, 0)), ground := Terrain(picture))
    draw_terrain(scene)
    for index in range(20):
        _add(world, 7 * index % 20 - 9.5, 8 + 1.5 * index, ASSORTED[index % 5], "meteor")

    @world.on_hit("meteor", "terrain", min_speed=8)
    def dig(meteor: ep.Entity, piece: ep.Entity, contact: ep.Contact) -> None:
        ground.carve(contact.points[0], contact.approach_speed / 14, rim="#4a2e1d")


def liquid(scene: ep.Scene) -> None:
    """A dam bursts over a wheel. Light bodies float, and the dark ones sink."""
    world = _room(scene, plugins=["liquid"])
    world.spawn(water := Liquid(spacing=0.17))
    water.fill((-12, 0), (-4, 10))
    wheel = _add(world, 2, 2.6, ep.Box(4, 0.25), density=3)
    wheel[ep.Collider].add(ep.Box(0.25, 4))
    world.spawn(ep.RevoluteJoint(world.spawn(ep.Transform((2, 2.6))), wheel, (2, 2.6)))
    for index in range(10):
        looks = [ep.Style("#555b70")] * (index % 4 == 3)
        _add(
            world,
            6 + 1.6 * (index % 4),
            0.6 + 1.2 * (index // 4),
            ASSORTED[index % 5],
            *looks,
            density=6 if looks else 0.7,
        )


def xpbd(scene: ep.Scene) -> None:
    """A heap falls on a bridge of hinges, under extended position-based dynamics."""
    world = _room(scene, plugins=["xpbd"], solver="xpbd")
    held = world.spawn(ep.Transform((-10, 5)))
    for x in range(-10, 10):
        plank = _add(world, x + 0.5, 4 + 0.01 * (x + 0.5) ** 2, ep.Box(1, 0.25), density=8)
        plank[ep.Transform].angle = 0.02 * (x + 0.5)
        world.spawn(ep.RevoluteJoint(held, held := plank, (x, 4 + 0.01 * x * x)))
    world.spawn(ep.RevoluteJoint(held, world.spawn(ep.Transform((10, 5))), (10, 5)))
    for index in range(24):
        _add(world, 1.7 * (index % 8) - 6, 7 + 1.5 * (index // 8), ASSORTED[index % 5])


def tracer(scene: ep.Scene) -> None:
    """The hooks that a bouncing ball sets off."""
    lines: deque[str] = deque(maxlen=18)
    hooks = ["filter_pair", "time_of_impact", "contact_begin", "contact_end", "body_sleep"]
    plugin = Tracer(lambda text: lines.extend(text.splitlines()), only=hooks)
    world = _room(scene, plugins=[plugin])
    _add(world, 8, 10, ep.Circle(0.6), "ball")[ep.Collider].restitution = 0.6

    @scene.draw
    def log(canvas: ep.Canvas) -> None:
        for index, line in enumerate(lines):
            canvas.text(line, (-11.5, 12.8 - 0.66 * index), size=0.45, anchor="left")


def spatial_hash(scene: ep.Scene) -> None:
    """Six hundred small bodies, paired by the spatial hash."""
    world = _room(scene, plugins=["spatial-hash"], broadphase="spatial-hash")
    for index in range(600):
        row, column = divmod(index, 40)
        _add(world, 0.55 * column - 11 + 0.2 * math.sin(row), 4 + 0.55 * row, ep.Circle(0.24))


def mpr(scene: ep.Scene) -> None:
    """A heap whose overlaps are found by Minkowski portal refinement."""
    _heap(_room(scene, plugins=["mpr"], narrowphase="mpr"), 48)


def sequential_impulses(scene: ep.Scene) -> None:
    """A pyramid and a ball, under the classic solver."""
    world = _room(scene, plugins=["sequential-impulses"], solver="sequential-impulses")
    for row in range(8):
        for column in range(8 - row):
            _add(world, column + row / 2, row + 0.5, ep.Box(1, 1))
    _add(world, -11, 6, ep.Circle(0.8), density=5)[ep.RigidBody].velocity = 9, 4


def rack_and_pinion(scene: ep.Scene) -> None:
    """A motor turns the cog, and its rack shoves the crates to and fro."""
    world = _room(scene, plugins=["tracks"])
    room, teeth = world.entities[0], [ep.Box(2.9, 0.3, angle=n * math.pi / 8) for n in range(8)]
    pinion = _add(world, 0, 3.4, ep.Circle(1.2))
    rack = _add(world, 0, 1.9, ep.Box(12, 0.3))
    for shape in teeth:
        pinion[ep.Collider].add(ep.Fixture(shape))
    for x in range(-11, 12):
        rack[ep.Collider].add(ep.Fixture(ep.Box(0.2, 0.25, offset=((x + 0.5) * 0.51, 0.25))))
    for side in (-1, 1):
        rack[ep.Collider].add(ep.Fixture(ep.Box(0.3, 1.6, offset=(side * 5.85, -0.9))))
        for level in range(4):
            _add(world, side * 7.5, 0.4 + 0.8 * level, ep.Box(0.8, 0.8))
    world.spawn(ep.PrismaticJoint(room, rack, (0, 1.9), (1, 0)))
    world.spawn(motor := ep.RevoluteJoint(room, pinion, (0, 3.4), motor_speed=1.5))
    world.spawn(mesh := RackAndPinion(pinion, rack, (0, 3.4), radius=1.3))

    def reverse(world: ep.World, dt: float) -> None:
        if abs(mesh.position) > 4:
            motor.motor_speed = math.copysign(1.5, -mesh.position)

    world.add_system(reverse)


def point_on_curve(scene: ep.Scene) -> None:
    """Cars coast down a wire, and a motor hauls gondolas round a loop."""
    world = _room(scene, plugins=["tracks"])
    room, rails = world.entities[0], []
    wire = [(-11, 7), (-8, 4), (-5, 1.5), (-1, 3), (3, 1.2), (7, 3), (11, 7.5)]
    for x, y in wire[:3]:
        car = _add(world, x, y, ep.Circle(0.45))
        world.spawn(rail := PointOnCurve(room, car, wire))
    rails.append(rail)
    loop = [(-7, 10), (-4, 12.5), (0, 11.5), (4, 12.5), (7, 10), (3, 8), (-3, 8)]
    for x, y in loop:
        gondola = _add(world, x, y - 0.8, ep.Box(0.9, 0.7))
        world.spawn(rail := PointOnCurve(room, gondola, loop, (x, y), closed=True, motor_speed=2))
    rails.append(rail)

    @scene.draw
    def curves(canvas: ep.Canvas) -> None:
        for each in rails:
            canvas.lines([each.point_at(each.length * n / 80) for n in range(81)], "#8a93a6")
