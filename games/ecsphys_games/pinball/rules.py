"""One game of three balls: what scores, what lights up, and how it ends."""

from dataclasses import dataclass
from typing import Any

import ecsphys as ep
from ecsphys_games.pinball import layout
from ecsphys_games.pinball.art import CYAN, GOLD, GREEN, PINK
from ecsphys_games.pinball.layout import SIDES
from ecsphys_games.pinball.machine import SPARKS, Ball, Bumped, Machine

GOAL = 75_000
BALLS = 3
SAVE_SECONDS = 10.0
KICKBACK_RECHARGE = 5.0
NUDGE_RECOVERY = 0.4  # nudges forgiven a second
TILT_AT, TILT_SECONDS = 3.0, 4.0


@dataclass
class Rollover:
    index: int


@dataclass
class Kickback:
    ready_at: float = 0.0


class Rules:
    """Dropping all six targets opens the wormhole, and a ball in it starts multiball."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene, self.machine = scene, Machine(scene)
        self.world = world = self.machine.world
        self.score = 0
        self.ball_number = 0
        self.multiplier = 1
        self.lanes = [False] * len(layout.TOP_LANES)
        self.wormhole_open = False
        self.swallowed = 0
        """Balls that the wormhole has yet to give back."""
        self.saved_until = self.tilted_until = self.shaken = 0.0
        self.news, self.news_time = "", 0.0

        self.targets = [
            world.spawn(
                ep.Transform(centre, angle),
                ep.RigidBody("static"),
                ep.Collider(ep.Box(0.66, 0.26, radius=0.08), friction=0, restitution=0.35),
                ep.Sprite("target", (1.1, 0.7), layer=1),
                "target",
            )
            for centre, angle in layout.TARGETS
        ]
        self.kickbacks = [self.sensor(layout.KICKBACKS[side], 0.2, Kickback()) for side in SIDES]
        for index, centre in enumerate(layout.TOP_LANES):
            self.sensor(centre, 0.15, Rollover(index))
        self.vortex = self.sensor(layout.WORMHOLE, 0.6, "wormhole")
        self.vortex.add(ep.Sprite("vortex", 2.3, opacity=0.2, additive=True, layer=-1))

        scene.on(Bumped)(lambda event: self.award(event.points))
        scene.on_press("left")(lambda: self.lanes.append(self.lanes.pop(0)))
        scene.on_press("right")(lambda: self.lanes.insert(0, self.lanes.pop()))
        scene.system(self.tick)
        scene.draw(layer=-1)(self.draw_lamps)
        world.on_begin(Ball, "target")(self.drop_target)
        world.on_begin(Ball, Rollover)(self.roll_over)
        world.on_begin(Ball, Kickback)(self.kick_back)
        world.on_begin(Ball, "wormhole")(self.swallow)

    def sensor(self, centre: ep.Vec2, radius: float, role: Any) -> ep.Entity:
        collider = ep.Collider(ep.Circle(radius), sensor=True)
        return self.world.spawn(ep.Transform(centre), collider, ep.Style(visible=False), role)

    @property
    def in_play(self) -> int:
        return self.world.count(Ball) + self.swallowed

    @property
    def targets_down(self) -> int:
        return sum(not target[ep.RigidBody].enabled for target in self.targets)

    async def play(self) -> bool:
        """Returns whether the goal was reached."""
        while self.ball_number < BALLS:
            self.ball_number += 1
            ball = self.machine.serve()
            self.announce(f"BALL {self.ball_number}")
            while ball[ep.Transform].position.x > layout.DIVIDER[0].x:
                await ep.wait.tick()
            self.saved_until = self.scene.time + SAVE_SECONDS
            await ep.wait.until(lambda: self.score >= GOAL or not self.in_play)
            if self.score >= GOAL:
                await self.explode()
                return True
            self.multiplier = 1
            self.announce("BALL LOST", "drain")
            await ep.wait.seconds(1.3)
        return False

    async def explode(self) -> None:
        self.announce("SUPERNOVA!", "nova")
        self.scene.camera.shake(0.3, 1.2)
        for centre in (*layout.BUMPERS, layout.WORMHOLE) * 2:
            self.machine.flash(centre, GOLD, 16)
            self.scene.burst(SPARKS, centre, 60)
            await ep.wait.seconds(0.16)

    def award(self, points: int) -> None:
        self.score += points * self.multiplier * (2 if self.in_play > 1 else 1)

    def announce(self, news: str, sound: str | None = None) -> None:
        self.news, self.news_time = news, self.scene.time
        if sound:
            self.scene.game.audio.play(sound, 0.7)

    def tick(self, scene: ep.Scene, dt: float) -> None:
        self.machine.powered = self.ball_number > 0 and scene.time >= self.tilted_until
        self.shaken = max(self.shaken - NUDGE_RECOVERY * dt, 0.0)
        if self.machine.powered and scene.input.pressed("nudge"):
            self.nudge()
        lit = self.wormhole_open or self.swallowed > 0
        self.vortex[ep.Sprite].angle -= (7 if lit else 0.7) * dt
        self.vortex[ep.Sprite].opacity = 1.0 if lit else 0.25
        for ball, _, place in self.world.query(Ball, ep.Transform):
            if place.position.y < 0:
                ball.despawn()
                if scene.time < self.saved_until:
                    self.announce("BALL SAVED", "lane")
                    scene.start(self.eject(1))

    def nudge(self) -> None:
        """A shove from below, which also throws balls off the centre line."""
        self.scene.camera.shake(0.12, 0.25)
        self.scene.game.audio.play("nudge")
        for _, _, body, place in self.world.query(Ball, ep.RigidBody, ep.Transform):
            drift = place.position.x + 0.25 * body.velocity.x
            body.velocity += ep.Vec2(2.2 if drift > 0 else -2.2, 2)
        self.shaken += 1
        if self.shaken > TILT_AT:
            self.tilted_until = self.scene.time + TILT_SECONDS
            self.announce("TILT", "drain")

    def drop_target(self, ball: ep.Entity, target: ep.Entity, contact: ep.Contact) -> None:
        if not target[ep.RigidBody].enabled:
            return
        target[ep.RigidBody].enabled = False
        self.scene.tween(target[ep.Sprite], 0.15, opacity=0.15)
        self.machine.flash(target[ep.Transform].position, GOLD, 3)
        self.scene.game.audio.play("drop", 0.6, pitch=1 + 0.1 * self.targets_down)
        self.award(500)
        if self.targets_down == len(self.targets):
            self.wormhole_open = True
            self.announce("WORMHOLE OPEN", "fanfare")

    def roll_over(self, ball: ep.Entity, lane: ep.Entity, contact: ep.Contact) -> None:
        self.lanes[lane[Rollover].index] = True
        self.scene.game.audio.play("lane", 0.5)
        self.award(200)
        if all(self.lanes):
            self.lanes[:] = [False] * len(self.lanes)
            self.multiplier = min(self.multiplier + 1, 1 + len(layout.MULTIPLIER_LAMPS))
            self.announce(f"SCORE x{self.multiplier}", "fanfare")

    def kick_back(self, ball: ep.Entity, kicker: ep.Entity, contact: ep.Contact) -> None:
        if self.machine.powered and self.scene.time >= kicker[Kickback].ready_at:
            kicker[Kickback].ready_at = self.scene.time + KICKBACK_RECHARGE
            ball[ep.RigidBody].velocity = 0, self.scene.game.random.uniform(19, 24)
            self.machine.flash(kicker[ep.Transform].position, GREEN, 4)
            self.announce("KICKBACK", "plunge")

    def swallow(self, ball: ep.Entity, wormhole: ep.Entity, contact: ep.Contact) -> None:
        if self.wormhole_open and ball.alive:
            self.wormhole_open = False
            self.award(5000)
            ball.despawn()
            self.saved_until = self.scene.time + SAVE_SECONDS
            self.announce("MULTIBALL!", "multiball")
            self.scene.camera.shake(0.15, 0.8)
            self.scene.start(self.eject(3))
            self.scene.start(self.raise_targets())

    async def eject(self, count: int) -> None:
        self.swallowed += count
        for _ in range(count):
            await ep.wait.seconds(0.6)
            chance = self.scene.game.random
            aim = chance.choice(SIDES) * chance.uniform(0.25, 0.6)
            self.machine.add_ball(layout.WORMHOLE, ep.Vec2(0, 14).rotated(aim))
            self.swallowed -= 1
            self.machine.flash(layout.WORMHOLE, CYAN, 7)
            self.scene.game.audio.play("plunge", 0.5, pitch=1.5)

    async def raise_targets(self) -> None:
        """Each comes up once no ball is over it."""

        def covered(target: ep.Entity) -> bool:
            place = target[ep.Transform].position
            return bool(self.world.nearest(place, 0.5, where=lambda f: Ball in (f.entity or ())))

        for target in self.targets:
            while covered(target):
                await ep.wait.tick()
            target[ep.RigidBody].enabled = True
            self.scene.tween(target[ep.Sprite], 0.2, opacity=1)

    def draw_lamps(self, canvas: ep.Canvas) -> None:
        time = self.scene.time
        saving = self.saved_until - time
        lamps = [(at, GOLD) for at, lit in zip(layout.TOP_LANES, self.lanes, strict=True) if lit]
        lamps += [(at, PINK) for at in layout.MULTIPLIER_LAMPS[: self.multiplier - 1]]
        lamps += [
            (kicker[ep.Transform].position, GREEN)
            for kicker in self.kickbacks
            if time >= kicker[Kickback].ready_at
        ]
        if saving > 2 or (saving > 0 and time % 0.25 < 0.125):
            lamps.append((layout.SAVE_LAMP, GREEN))
        for at, color in lamps:
            canvas.image("lamp", at, 1.5, tint=color)
        # Lights chase round the dome, faster in multiball.
        phase = int(time * (24 if self.in_play > 1 else 8))
        dome = layout.WALL[1:-1:2]
        for at in dome[phase % 4 :: 4]:
            canvas.image("lamp", at + (at - (0.5, 12.5)) * 0.05, 0.6, tint=GOLD)
