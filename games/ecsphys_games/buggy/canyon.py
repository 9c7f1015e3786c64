"""Puts the course into a world: ground, bridges, things to collect, and the view."""

import random
from itertools import pairwise

import ecsphys as ep
from ecsphys_games.buggy import course
from ecsphys_games.buggy.art import INK, ROCK_SIZE

SECTION = 8
AHEAD, BEHIND = 40, 40
SHIFT_AT = 160
DEPTH = 30
ROPE, SAND = "#7a4a26", "#ffd98c"

# Planks of one bridge pass through the ground and each other.
GROUND, PLANK = 2, 4


class Canyon:
    """The ground is there from the start. All else is spawned a section at a time, as it nears."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene = scene
        self.world = world = scene.create_world(gravity=(0, -12))
        self.origin = 0.0
        """How far along the course the world's x = 0 is."""
        self.sections: dict[int, list[ep.Entity]] = {}
        self.visited: set[int] = set()
        self.bridges: list[list[ep.Entity]] = []
        self.paint_sky()
        banks = []
        for start, end in course.STRETCHES:
            line = [(start, -DEPTH), *course.surface(start, end), (end, -DEPTH)]
            collider = ep.Collider(ep.Chain(line), friction=1.0, filter=ep.Filter(GROUND))
            banks.append(world.spawn(collider, ep.Style(visible=False), "ground"))
        for gorge, (near, far) in zip(course.GORGES, pairwise(banks), strict=True):
            if gorge.bridged:
                self.build_bridge(gorge, near, far)
            else:
                self.prop("ramp sign", gorge.start - 22, 2.6)
        self.prop("start", -3.5, 4.2)
        self.prop("finish", course.LENGTH, 6)
        scene.draw(layer=-1)(self.draw_ropes)

    def paint_sky(self) -> None:
        self.scene.background = "#3a9bec", "#fff1d6"
        for image, y, size, far in (
            ("sun", 3.6, 11, 0.0),
            ("clouds", 4.6, 5, 0.04),
            ("far mesas", -2.4, 12, 0.08),
            ("near mesas", -4.4, 13, 0.2),
            ("dunes", -8.4, 14, 0.42),
        ):
            look = ep.Sprite(image, size, parallax=(far, far / 2), repeat_x=far > 0, layer=far - 9)
            self.world.spawn(ep.Transform((6.5, y)), look)

    def place(self, x: float, above: float = 0.0) -> ep.Transform:
        return ep.Transform((x - self.origin, course.height(x) + above))

    def prop(self, image: str, x: float, size: float) -> ep.Entity:
        return self.world.spawn(self.place(x, size / 2 - 0.25), ep.Sprite(image, size, layer=-2))

    def build_bridge(self, gorge: course.Gorge, near: ep.Entity, far: ep.Entity) -> None:
        count, span = round((gorge.end - gorge.start) / 0.8), gorge.end - gorge.start
        shares = [index / count for index in range(count + 1)]
        # It is built already sagging, so that its joints need not stretch to carry a load.
        knots = [ep.Vec2(gorge.start + span * t, -0.13 - 0.2 * span * t * (1 - t)) for t in shares]
        planks = [
            self.world.spawn(
                ep.Transform(a.lerp(b, 0.5), (b - a).angle),
                ep.RigidBody(linear_damping=0.8, angular_damping=1),
                ep.Collider(
                    ep.Capsule((-0.4, 0), (0.4, 0), 0.13),
                    density=6,
                    friction=1.0,
                    filter=ep.Filter(PLANK, mask=~(GROUND | PLANK)),
                ),
                ep.Sprite("plank", (0.8, 0.3), layer=1),
                "plank",
            )
            for a, b in pairwise(knots)
        ]
        for knot, (a, b) in zip(knots, pairwise([near, *planks, far]), strict=True):
            self.world.spawn(ep.RevoluteJoint(a, b, knot))
        posts = [self.prop("post", x, 2.6) for x in (gorge.start - 0.3, gorge.end + 0.3)]
        self.bridges.append([posts[0], *planks, posts[1]])

    def draw_ropes(self, canvas: ep.Canvas) -> None:
        (left, _), (right, _) = self.scene.camera.view
        for bridge in self.bridges:
            first, last = (bridge[end][ep.Transform].position for end in (0, -1))
            if first.x < right + 1 and last.x > left - 1:
                deck = [ep.Vec2(*each[ep.Transform].interpolated[:2]) for each in bridge[1:-1]]
                rail = [point + ep.Vec2(0, 1.7 + 0.3 * point.y) for point in deck]
                tops = [post + ep.Vec2(0, 0.8) for post in (first, last)]
                canvas.segments(deck, rail, ROPE, width=0.045)
                canvas.lines([tops[0], *rail, tops[1]], ROPE, width=0.1)

    def follow(self, x: float) -> None:
        """Keep the scenery, and the origin, near a place in the world."""
        here = x + self.origin
        if abs(x) > SHIFT_AT:
            self.scene.shift((-round(x), 0))
            self.origin += round(x)
        wanted = range(int(here - BEHIND) // SECTION, int(here + AHEAD) // SECTION + 1)
        for index in [index for index in self.sections if index not in wanted]:
            for entity in self.sections.pop(index):
                entity.despawn()
        for index in wanted:
            if index not in self.sections:
                self.sections[index] = self.paint_section(index * SECTION)
            if index not in self.visited:
                self.visited.add(index)
                self.stock_section(range(index * SECTION, (index + 1) * SECTION))

    def paint_section(self, left: int) -> list[ep.Entity]:
        made, dice = [], random.Random(left)
        for start, end in course.STRETCHES:
            low, high = max(start, left), min(end, left + SECTION)
            if low >= high:
                continue
            # The texture is tied to the entity, so each stands on a multiple of its size.
            home = left // ROCK_SIZE * ROCK_SIZE
            top = [(x - home, y) for x, y in course.surface(low, high)]
            slabs = [
                ep.Polygon(
                    [(a, y - 0.1), (a - 0.03, -DEPTH), (b + 0.03, -DEPTH), (b + 0.03, z - 0.1)]
                )
                for (a, y), (b, z) in pairwise([(top[0][0] - 0.03, top[0][1]), *top[1:]])
            ]
            looks = [
                ep.Style(
                    "white", outline_width=0, texture="rock", texture_size=ROCK_SIZE, shapes=slabs
                )
            ]
            for layer, (color, width, drop) in enumerate(
                (("#9c4a2a", 0.6, 0.5), (INK, 0.5, 0.23), ("#f0a955", 0.5, 0.3), (SAND, 0.2, 0.15))
            ):
                crust = [ep.Chain([(x, y - drop) for x, y in top])]
                looks.append(ep.Style(color, outline_width=width, shapes=crust, layer=4 + layer))
            looks[0].layer = 3
            edges = [x for x in (low, high) if x in (start, end)]
            cliffs = [
                ep.Segment((x - home, course.height(x) - 0.3), (x - home, -DEPTH)) for x in edges
            ]
            if cliffs:
                looks.append(ep.Style("#7d3822", outline_width=0.4, shapes=cliffs, layer=4))
            made += [
                self.world.spawn(ep.Transform((home - self.origin, 0)), look) for look in looks
            ]
            if high - low > 4 and dice.random() < 0.75:
                image, size = dice.choice(
                    (("cactus", 3.2), ("cactus", 2.2), ("boulder", 1.2), ("bush", 1.1))
                )
                made.append(self.prop(image, dice.uniform(low + 1.5, high - 1.5), size))
        return made

    def stock_section(self, section: range) -> None:
        for name, places, size in (("coin", course.COINS, 0.8), ("fuel", course.FUEL_CANS, 1.3)):
            for x in places:
                if x in section:
                    reach = ep.Collider(ep.Circle(0.6 if name == "coin" else 1.5), sensor=True)
                    self.world.spawn(
                        self.place(x, 1.3), reach, ep.Sprite(name, size, layer=2), name
                    )
        for x in course.CRATES:
            if x in section:
                for row, column in ((r, c) for r in range(3) for c in range(3 - r)):
                    self.world.spawn(
                        self.place(x + 0.85 * (column + row / 2), 0.4 + 0.8 * row),
                        ep.RigidBody(),
                        ep.Collider(ep.Box(0.8, 0.8), density=0.15),
                        ep.Sprite("crate", 0.84, layer=2),
                        "crate",
                    )
