"""One round: two gunners, the weather, the supplies, and who is left."""

from dataclasses import dataclass

import ecsphys as ep
from ecsphys_games.artillery import weapons
from ecsphys_games.artillery.arenas import HEIGHT, START, WIDTH, Arena
from ecsphys_games.artillery.art import INK
from ecsphys_games.artillery.field import CRATE, GRAVITY, GROUND, GUNNER, STRONGEST_WIND, Field
from ecsphys_games.artillery.gunner import FULL_HEALTH, Gunner
from ecsphys_games.artillery.weapons import WEAPONS, Shell
from ecsphys_plugins.explosions import Blast, Explosions, Explosive

HIGH_TIDE = 75.0
"""The seconds after which the sea rises, so that every round ends."""
TIDE_SPEED = 0.25
DUCKING = 20
"""The health that a fall into the sea costs."""
KNOCK = 9.0
SUPPLIES = {"bomb": 2, "cluster": 3, "drill": 3, "heart": 30}
MOST_CRATES = 3

SPRAY = ep.Particles(color="#e6f7ff", size=0.3, speed=(3, 11), spread=0.9, gravity=(0, -20))


@dataclass
class Crate:
    holds: str


class Duel:
    def __init__(self, scene: ep.Scene, arena: Arena) -> None:
        plugins = ["terrain", "fields", Explosions(self._explode)]
        self.scene, self.world = scene, scene.create_world(gravity=(0, -GRAVITY), plugins=plugins)
        self.field = field = Field(scene, arena)
        self.live = False
        """Whether the fight is on."""
        self.news = ""
        self.homes = START[0], WIDTH - START[0]
        self.gunners = [
            Gunner(field, side, self._landing(x, START[1]) + ep.Vec2(0, 0.7))
            for side, x in enumerate(self.homes)
        ]
        for spot in field.level_spots(9):
            if min(abs(spot.x - x) for x in self.homes) > 5:
                weapons.stand_barrel(self.world, spot)
        scene.system(self._update)
        for gunner in self.gunners:
            scene.draw(layer=0)(gunner.draw_rope)
        self.world.on_begin(Shell)(self._strike)
        self.world.on_begin(Crate, "gunner")(self._collect)
        self.world.on_begin(Crate, "terrain")(self._land)

    async def play(self, heading: str) -> Gunner | None:
        """Returns the winner, or None if both fell."""
        await self._announce(heading, 1.8)
        self.live = True
        self.scene.game.audio.play("bugle")
        await ep.wait.first(
            over=ep.wait.until(lambda: not all(gunner.health for gunner in self.gunners)),
            rest=ep.wait.all(
                self._announce("Fire!", 0.8), self._gusts(), self._drops(), self._tide()
            ),
        )
        self.live = False
        self.field.flood(0)
        winner = next((gunner for gunner in self.gunners if gunner.health), None)
        await self._announce("", 0.8)
        await self._announce(f"{winner.team} takes the round" if winner else "Both are down", 1.8)
        return winner

    def drop_crate(self, x: float, holds: str) -> ep.Entity:
        crate = self.world.spawn(
            ep.Transform((x, HEIGHT)),
            ep.RigidBody(mass=10, linear_damping=3.5, fixed_rotation=True),
            ep.Collider(
                ep.Fixture(ep.Box(1.05, 1.05), friction=1, filter=ep.Filter(CRATE, GROUND)),
                ep.Fixture(ep.Circle(0.8), sensor=True, filter=ep.Filter(CRATE, GUNNER)),
            ),
            ep.Sprite("crate", 1.2, layer=1),
            Crate(holds),
        )
        self.world.spawn(ep.Transform(), ep.Parent(crate), ep.Sprite(holds, 0.85, layer=1))
        canopy = ep.Sprite("parachute", 2.6, layer=1)
        self.world.spawn(ep.Transform(), ep.Parent(crate, (0, 1.75)), canopy, "parachute")
        return crate

    async def _announce(self, news: str, seconds: float) -> None:
        self.news = news
        await ep.wait.seconds(seconds)
        self.news = ""

    async def _gusts(self) -> None:
        while True:
            self.field.blow(self.field.dice.uniform(-STRONGEST_WIND, STRONGEST_WIND))
            self.scene.game.audio.play("gust")
            await ep.wait.seconds(self.field.dice.uniform(9, 14))

    async def _drops(self) -> None:
        dice = self.field.dice
        while True:
            await ep.wait.seconds(dice.uniform(4, 8))
            if self.world.count(Crate) < MOST_CRATES:
                spot = self._landing(dice.uniform(8, WIDTH - 8), HEIGHT)
                self.drop_crate(spot.x, dice.choice(list(SUPPLIES)))

    async def _tide(self) -> None:
        await ep.wait.seconds(HIGH_TIDE)
        self.field.flood(TIDE_SPEED)
        self.scene.game.audio.play("tide")
        await self._announce("The tide is coming in!", 2)

    def _landing(self, near: float, top: float) -> ep.Vec2:
        """The nearest dry place that is wide enough to stand on, or else a point over the sea."""
        for x in sorted(range(2, WIDTH - 1), key=lambda x: abs(x - near)):
            hits = [self.field.ground_below((x + step, top)) for step in (-1, 0, 1)]
            if all(hit and hit.normal.y > 0.7 for hit in hits) and hits[1]:
                return hits[1].point
        return ep.Vec2(near, self.field.sea_level + 2)

    def _update(self, scene: ep.Scene, dt: float) -> None:
        sea = self.field.sea_level
        for gunner in self.gunners:
            gunner.update(dt, self.live)
            if gunner.position.y < sea - 0.6:
                self._duck(gunner)
        for _, _, body, place in self.world.query(Shell, ep.RigidBody, ep.Transform):
            body.angular_velocity = body.velocity.normalized().cross(
                ep.Vec2(-20, 0).rotated(place.angle)
            )
        for kind in (Explosive, Crate):
            for thing, _, place in self.world.query(kind, ep.Transform):
                if place.position.y < sea - 0.3:
                    self._splash(place.position, 0.5)
                    thing.despawn()

    def _duck(self, gunner: Gunner) -> None:
        """Whoever falls in the sea is fished out, at a price."""
        if gunner.health:
            self._splash(gunner.position, 1)
            gunner.let_go()
            spot = self._landing(self.homes[gunner.side], HEIGHT) + ep.Vec2(0, 3)
            if gunner.health > DUCKING or not self.live:
                gunner.entity[ep.Transform].position = spot
            self._wound(gunner, DUCKING, -gunner.velocity)
        else:
            gunner.entity[ep.Character].velocity = 0, 0.8

    def _splash(self, at: ep.Vec2, size: float) -> None:
        self.field.sound("splash", at, size)
        self.scene.burst(SPRAY, (at.x, self.field.sea_level), round(50 * size))

    def _strike(self, shell: ep.Entity, other: ep.Entity, contact: ep.Contact) -> None:
        for each in (shell, other):
            if Explosive in each:
                each[Explosive].fuse = 0

    def _explode(self, blast: Blast) -> None:
        weapon = weapons.go_off(self.field, blast)
        shares = {hit.entity: hit.share for hit in blast.hits}
        for gunner in self.gunners:
            if (share := shares.get(gunner.entity, 0)) > 0.05:
                away = (gunner.position - blast.center).normalized() + ep.Vec2(0, 0.8)
                knock = away.normalized() * (KNOCK * share)
                self._wound(gunner, max(round(weapon.damage * share), 1), knock)

    def _wound(self, gunner: Gunner, damage: int, knock: ep.Vec2) -> None:
        damage = damage if self.live and gunner.health else 0
        gunner.hurt(damage, knock)
        if damage:
            self._say(f"-{damage}", gunner.position, "#ffe066")

    def _land(self, crate: ep.Entity, ground: ep.Entity, contact: ep.Contact) -> None:
        crate[ep.RigidBody].linear_damping = 0
        for canopy, parent in self.world.query(ep.Parent, "parachute"):
            if parent.entity == crate:
                canopy.despawn()

    def _collect(self, crate: ep.Entity, body: ep.Entity, contact: ep.Contact) -> None:
        (gunner,) = (each for each in self.gunners if each.entity == body)
        holds = crate[Crate].holds
        if not gunner.health:
            return
        if holds == "heart":
            gunner.health = min(gunner.health + SUPPLIES[holds], FULL_HEALTH)
        else:
            gunner.weapon, gunner.rounds = holds, SUPPLIES[holds]
        name = WEAPONS[holds].name if holds in WEAPONS else f"+{SUPPLIES[holds]}"
        self._say(name, gunner.position, "#a6ff8a")
        self.field.sound("pickup", gunner.position)
        crate.despawn()

    def _say(self, words: str, at: ep.Vec2, color: str) -> None:
        text = ep.Text(words, 0.95, color=color, outline=INK, bold=True, layer=10)
        label = self.world.spawn(ep.Transform(at + ep.Vec2(0, 1.2)), text)

        async def rise() -> None:
            await self.scene.tween(label[ep.Transform], 0.9, "out", position=at + ep.Vec2(0, 3))
            await self.scene.tween(text, 0.3, opacity=0)
            label.despawn()

        self.scene.start(rise())
