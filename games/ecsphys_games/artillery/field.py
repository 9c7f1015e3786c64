"""The battlefield: its sky, its ground, its sea and its wind."""

import random
from collections.abc import Iterator

import ecsphys as ep
from ecsphys_games.artillery import land
from ecsphys_games.artillery.arenas import HEIGHT, SEA_LEVEL, WIDTH, Arena
from ecsphys_plugins.fields import Wind
from ecsphys_plugins.terrain import Terrain, draw_terrain

GRAVITY = 15.0
STRONGEST_WIND = 12.0
WIND_DRAG = 0.6

# What a collider is, as a bit of its `Filter`.
GROUND, GUNNER, SHELL, BARREL, CRATE = (1 << bit for bit in range(5))
ONLY_GROUND = ep.Filter(mask=GROUND)

SKY_LAYER, GROUND_LAYER, SEA_LAYER = -3, -1, 5


class Field:
    """Dresses a scene, whose world must have the plugins "terrain" and "fields"."""

    def __init__(self, scene: ep.Scene, arena: Arena) -> None:
        self.scene, self.arena, self.world = scene, arena, scene.world
        self.dice = random.Random(scene.game.random.random())
        self.ground = Terrain(land.paint(arena, self.dice), land.DETAIL, friction=0.9)
        self.wind = Wind((0, 0), WIND_DRAG)
        self.world.spawn(self.ground)
        self.world.spawn(self.wind)
        draw_terrain(scene, GROUND_LAYER)
        self._paint_sky()
        self._waves = [self._wave(1, SKY_LAYER, 0), self._wave(0, SEA_LAYER, 1)]
        self._leaves = ep.Particles(
            color=arena.leaves,
            size=0.16,
            life=(2, 4),
            drag=1.5,
            radius=40,
            rate=50,
            layer=SEA_LAYER,
        )
        self.world.spawn(ep.Transform((WIDTH / 2, 18)), self._leaves)
        for spot in self.level_spots(13):
            size = self.dice.uniform(2.6, 4)
            look = ep.Sprite(arena.plant, size, offset=(0, size / 2 - 0.3), layer=SKY_LAYER)
            self.world.spawn(ep.Transform(spot), look, "plant")
        self.blow(0)

    @property
    def sea_level(self) -> float:
        return self._waves[1][ep.Transform].position.y

    def ground_below(self, point: tuple[float, float]) -> ep.Hit | None:
        """The first dry ground under a point."""
        return self.world.raycast(point, (point[0], self.sea_level + 0.3), filter=ONLY_GROUND)

    def level_spots(self, tries: int) -> Iterator[ep.Vec2]:
        """Places to stand things on, spread from side to side."""
        for index in range(tries):
            x = WIDTH * (index + self.dice.uniform(0.2, 0.8)) / tries
            top = x, self.dice.choice((HEIGHT, HEIGHT / 2))
            hit = None if self.ground.solid_at(top) else self.ground_below(top)
            if hit and hit.normal.y > 0.92:
                yield hit.point

    def blow(self, speed: float) -> None:
        """Bring the wind round to a new speed, with all that shows it."""
        self.scene.tween(self.wind, 1.5, velocity=(speed, 0))
        self.scene.tween(self._leaves, 1.5, gravity=(1.5 * speed, -1.5))
        self._clouds.velocity = speed / 12, 0

    def flood(self, speed: float) -> None:
        """Let the sea rise at this many metres a second."""
        for wave in self._waves:
            wave[ep.RigidBody].velocity = wave[ep.RigidBody].velocity.x, speed

    def crater(self, center: ep.Vec2, radius: float) -> float:
        """Returns the square metres of ground that went."""
        gone = self.ground.carve(center, radius, rim="#2a1c2cd8", rim_width=0.14)
        for plant, place in self.world.query(ep.Transform, "plant"):
            if (place.position - center).length < radius + 0.4:
                shreds = ep.Particles(color="#62c247", size=0.25, radius=1, gravity=(0, -6))
                self.scene.burst(shreds, place.position + ep.Vec2(0, 2), 25)
                plant.despawn()
        return gone

    def sound(self, name: str, at: ep.Vec2, volume: float = 1.0, pitch: float = 1.0) -> ep.Voice:
        """Both players hear everything, from the side of the field that it is on."""
        pan = min(max(1.4 * at.x / WIDTH - 0.7, -0.7), 0.7)
        return self.scene.game.audio.play(name, volume, pitch=pitch, pan=pan)

    def _wave(self, rise: int, layer: float, shade: int) -> ep.Entity:
        look = ep.Sprite("waves", 40, offset=(0, -19), repeat_x=True, layer=layer)
        look.tint, look.opacity = self.arena.sea[shade], 1 if rise else 0.82
        drift = ep.RigidBody("kinematic", velocity=(0.7 - 1.2 * rise, 0))
        return self.world.spawn(ep.Transform((0, SEA_LEVEL + 0.45 * rise)), drift, look)

    def _paint_sky(self) -> None:
        arena, world, dice = self.arena, self.world, random.Random(1)
        self.scene.background = arena.sky
        lights = [ep.Circle(1.5)] + [
            ep.Circle(dice.uniform(0.03, 0.08), offset=(dice.uniform(-30, 30), dice.uniform(-9, 9)))
            for _ in range(arena.stars)
        ]
        far = 0.1, 0.05
        world.spawn(
            ep.Transform((-1.5, 5.5)),
            ep.Style(arena.sun, outline_width=0, shapes=lights, parallax=far, layer=SKY_LAYER - 1),
            ep.Sprite("glow", 11, tint=arena.sun, opacity=0.5, parallax=far, layer=SKY_LAYER - 1),
        )
        self._clouds = ep.RigidBody("kinematic")
        for image, y, height, tint, parallax in (
            ("far islands", 1.2, 16, arena.skyline[0], (0.25, 0.5)),
            ("clouds", 8.5, 12, arena.clouds, (0.3, 0.3)),
            ("near islands", 4, 16, arena.skyline[1], (0.5, 0.75)),
        ):
            look = ep.Sprite(image, height, tint=tint, parallax=parallax, layer=SKY_LAYER)
            look.repeat_x = True
            strip = world.spawn(ep.Transform((0, y)), look)
            if image == "clouds":
                strip.add(self._clouds)
