"""One drive along the course."""

import math

import ecsphys as ep
from ecsphys_games.buggy import course
from ecsphys_games.buggy.art import INK
from ecsphys_games.buggy.canyon import Canyon
from ecsphys_games.buggy.vehicle import DUST, TOP_SPEED, Vehicle

TANK_SECONDS = 32.0
LOST_BELOW = -7.5

GLINTS = ep.Particles(image="glow", color="#fff3a0", size=0.5, speed=(2, 6), drag=4, additive=True)
SPLINTERS = ep.Particles(color="#c98843", size=0.2, speed=(3, 9), gravity=(0, -12), spin=8)


class Race:
    def __init__(self, scene: ep.Scene) -> None:
        self.scene, self.canyon = scene, Canyon(scene)
        self.world = world = self.canyon.world
        self.buggy = Vehicle(scene, ep.Vec2(0, 1.2))
        self.fuel = 1.0
        self.coins = 0
        self.seconds = 0.0
        self.driving = False
        self.crashed = False
        self.takeoff_angle = 0.0
        self.stranded = 0.0
        """Seconds that it has lain still on its back, nose or tail."""
        scene.camera.height = 14
        scene.camera.position = 4, 2.4
        self.canyon.follow(0)
        scene.system(self.tick)
        world.on_begin("buggy", "coin")(self.take_coin)
        world.on_begin("buggy", "fuel")(self.take_fuel)
        world.on_begin("buggy", "crate")(self.smash)
        world.on_begin("head", "ground")(self.crash)
        world.on_begin("head", "plank")(self.crash)
        world.on_hit("wheel", "ground", min_speed=4)(self.thump)

    @property
    def distance(self) -> float:
        return self.buggy.place.position.x + self.canyon.origin

    @property
    def fallen(self) -> bool:
        return self.buggy.place.position.y < LOST_BELOW and not course.on_land(self.distance)

    async def play(self) -> str | None:
        """Returns what went wrong, or None at the finish."""
        self.driving = True
        ending, _ = await ep.wait.first(
            finished=ep.wait.until(lambda: self.distance >= course.LENGTH),
            crashed=ep.wait.until(lambda: self.crashed or self.stranded > 2.5),
            fallen=ep.wait.until(lambda: self.fallen),
            dry=ep.wait.until(lambda: self.fuel <= 0 and abs(self.buggy.speed) < 0.5),
        )
        self.driving = False
        if ending == "finished":
            for color in ("#ffd23f", "#f4523f", "#7fd650", "#ffffff"):
                confetti = ep.Particles(
                    color=color, speed=(3, 12), gravity=(0, -5), drag=1, life=(2, 3)
                )
                self.scene.burst(confetti, self.buggy.place.position + ep.Vec2(8, 4), 60)
        await ep.wait.seconds(1.2)
        return {"crashed": "Wipeout!", "fallen": "Into the gorge!", "dry": "Out of fuel"}.get(
            ending
        )

    def tick(self, scene: ep.Scene, dt: float) -> None:
        buggy, keys = self.buggy, scene.input
        self.canyon.follow(buggy.place.position.x)
        if self.driving:
            self.seconds += dt
            self.fuel = max(self.fuel - dt / TANK_SECONDS, 0.0)
            pedal = keys.axis("left", "right") if self.fuel else min(keys.axis("left", "right"), 0)
            buggy.drive(pedal, keys.axis("down", "up"), brake=pedal < 0 and not self.fuel)
            self.reward_flips()
            helpless = ep.maths.cos(buggy.place.angle) < 0.3 and buggy.body.velocity.length < 1
            self.stranded = self.stranded + dt if helpless else 0.0
            if self.fuel and self.world.step_count % 6 == 0:
                revs = abs(buggy.axles[0].speed) / 40 + 0.25 * abs(pedal)
                scene.game.audio.play(
                    "engine", 0.14 + 0.12 * abs(pedal), pitch=0.8 + min(revs, 1.3)
                )
        else:
            buggy.drive(0, 0, brake=True)
        # The camera looks further ahead, and from further back, the faster the buggy goes.
        pace = max(buggy.body.velocity.x / TOP_SPEED, -0.5)
        scene.camera.zoom += (1 - 0.16 * abs(pace) - scene.camera.zoom) * dt
        target = None if self.fallen else buggy.chassis
        scene.camera.follow(target, lag=0.3, offset=(4 + 7 * pace, 1.2))
        for _, sprite in self.world.query(ep.Sprite, "coin"):
            sprite.size = 0.12 + 0.68 * abs(ep.maths.cos(3 * scene.time)), 0.8

    def reward_flips(self) -> None:
        if self.buggy.grounded:
            if flips := round(abs(self.buggy.place.angle - self.takeoff_angle) / math.tau - 0.2):
                self.coins += 10 * flips
                self.shout(f"FLIP! +{10 * flips}", "refuel")
            self.takeoff_angle = self.buggy.place.angle

    def take_coin(self, part: ep.Entity, coin: ep.Entity, contact: ep.Contact) -> None:
        if coin.alive:
            self.coins += 1
            self.scene.burst(GLINTS, coin[ep.Transform].position, 8)
            self.scene.game.audio.play("chime", 0.4, pitch=1 + 0.06 * (self.coins % 5))
            coin.despawn()

    def take_fuel(self, part: ep.Entity, can: ep.Entity, contact: ep.Contact) -> None:
        if can.alive:
            self.fuel = 1.0
            self.shout("FULL TANK", "refuel")
            can.despawn()

    def smash(self, part: ep.Entity, crate: ep.Entity, contact: ep.Contact) -> None:
        if crate.alive and "wheel" in part and contact.approach_speed > 3:
            self.scene.burst(SPLINTERS, crate[ep.Transform].position, 14)
            crate.despawn()
        self.scene.game.audio.play("crack", min(contact.approach_speed / 20, 0.6))

    def thump(self, wheel: ep.Entity, ground: ep.Entity, contact: ep.Contact) -> None:
        self.scene.camera.shake(0.012 * contact.approach_speed, 0.25)
        self.scene.burst(DUST, wheel[ep.Transform].position - (0, 0.45), 8)
        self.scene.game.audio.play("thump", min(contact.approach_speed / 12, 1))

    def crash(self, head: ep.Entity, ground: ep.Entity, contact: ep.Contact) -> None:
        if self.driving and not self.crashed:
            self.crashed = True
            self.scene.camera.shake(0.35)
            self.scene.burst(GLINTS, head[ep.Transform].position, 30)
            self.scene.game.audio.play("crash")

    def shout(self, words: str, sound: str) -> None:
        text = ep.Text(words, 0.1, color="#ffd23f", outline=INK, bold=True, layer=12)
        label = self.world.spawn(
            ep.Transform(self.buggy.place.position + ep.Vec2(0, 2.4)),
            ep.RigidBody("kinematic", velocity=(self.buggy.body.velocity.x, 1.5)),
            text,
        )
        self.scene.game.audio.play(sound, 0.6)

        async def fade() -> None:
            await self.scene.tween(text, 0.3, "back", size=0.8)
            await self.scene.tween(text, 0.8, "in", opacity=0)
            label.despawn()

        self.scene.start(fade())
