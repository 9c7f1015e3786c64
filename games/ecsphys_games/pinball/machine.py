"""The table's moving parts: flippers, plunger, bumpers, slingshots and balls."""

import math
from dataclasses import dataclass
from itertools import pairwise

import ecsphys as ep
from ecsphys_games.pinball import layout
from ecsphys_games.pinball.art import CYAN, GOLD, PINK
from ecsphys_games.pinball.layout import SIDES

GRAVITY = 13.0
TOP_SPEED = 34.0
FLIP_SPEED, DROP_SPEED = 17.0, 10.0
BUMPER_KICK, SLING_KICK = 10.5, 8.0
PLUNGER_TRAVEL = 1.0

SPARKS = ep.Particles(
    image="glow", color=GOLD, end_color="#ff3d9a00", size=0.4, speed=(3, 9), drag=4, additive=True
)


@dataclass
class Ball:
    still: float = 0.0
    """Seconds since it last moved."""


@dataclass
class Bumped:
    """A bumper or a slingshot kicked a ball."""

    points: int


class Machine:
    """Knows nothing of the rules, and works its coils from the player's keys while `powered`."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene = scene
        self.world = world = scene.create_world(gravity=(0, -GRAVITY))
        self.powered = False
        world.settings.sleep = False
        scene.camera.fit(layout.LOW + ep.Vec2(0, 0.3), layout.HIGH)
        middle = layout.LOW.lerp(layout.HIGH, 0.5)
        world.spawn(ep.Transform(middle), ep.Sprite("space", (35, 19.7), layer=-3))
        world.spawn(ep.Transform(middle), ep.Sprite("table", layout.HIGH - layout.LOW, layer=-2))
        world.spawn(ep.Transform((0, 0.5)), ep.Sprite("apron", (10.2, 2.2), layer=4))
        self.frame = self.build_frame()
        self.flippers = {side: self.build_flipper(side) for side in SIDES}
        self.plunger = self.build_plunger()
        self.build_kickers()
        scene.system(self.work_coils)
        scene.system(self.watch_balls)
        scene.draw(layer=0)(self.draw_spring)
        world.on_begin(Ball, "bumper")(self.bump)
        world.on_hit(Ball, "sling", min_speed=1.5)(self.sling)
        world.on_hit(Ball, min_speed=5)(self.knock)

    def build_frame(self) -> ep.Entity:
        rails = [
            ep.Capsule(a, b, layout.RAIL_RADIUS) for rail in layout.RAILS for a, b in pairwise(rail)
        ]
        shapes = ep.Chain(layout.WALL, loop=True), *rails, *map(ep.Polygon, layout.DEFLECTORS)
        low, high = layout.GATE
        self.world.spawn(
            ep.Collider(ep.Segment(low, high), friction=0, restitution=0.2),
            ep.OneWay((high - low).perpendicular().normalized()),
            ep.Style(GOLD, outline_width=0.06),
        )
        hidden = ep.Style(visible=False)
        return self.world.spawn(ep.Collider(*shapes, friction=0, restitution=0.3), hidden)

    def build_flipper(self, side: int) -> ep.RevoluteJoint:
        pivot, droop = layout.PIVOTS[side], layout.FLIPPER_DROOP
        flipper = self.world.spawn(
            ep.Transform(pivot, -droop if side < 0 else math.pi + droop),
            ep.RigidBody(),
            ep.Collider(layout.FLIPPER, density=12, friction=0.3, restitution=0.15),
            ep.Sprite("flipper", (2.8, 1.2), offset=(0.8, 0), layer=1),
        )
        swing = layout.FLIPPER_SWING
        joint = ep.RevoluteJoint(
            self.frame,
            flipper,
            pivot,
            limits=(0, swing) if side < 0 else (-swing, 0),
            motor_speed=0,
            max_motor_torque=4000,
        )
        self.world.spawn(joint)
        return joint

    def build_plunger(self) -> ep.PrismaticJoint:
        head = self.world.spawn(
            ep.Transform(layout.PLUNGER),
            ep.RigidBody(),
            ep.Collider(ep.Box(0.7, 0.5), density=20, friction=0),
            ep.Style(PINK, "#ffd0ea", outline_width=0.05, layer=1),
        )
        joint = ep.PrismaticJoint(
            self.frame,
            head,
            layout.PLUNGER,
            (0, 1),
            limits=(-PLUNGER_TRAVEL, 0),
            motor_speed=0,
            max_motor_force=60_000,
        )
        self.world.spawn(joint)
        return joint

    def build_kickers(self) -> None:
        for centre in layout.BUMPERS:
            self.world.spawn(
                ep.Transform(centre),
                ep.Collider(ep.Circle(layout.BUMPER_RADIUS), friction=0),
                ep.Sprite("bumper", 2.2, layer=2),
                "bumper",
            )
        for corners in layout.SLINGS.values():
            self.world.spawn(
                ep.Collider(ep.Polygon(corners, radius=0.1), friction=0, restitution=0.3),
                ep.Style(visible=False),
                "sling",
            )

    def add_ball(self, position: ep.Vec2, velocity: tuple[float, float] = (0, 0)) -> ep.Entity:
        trail = ep.Particles(
            image="glow",
            color="#58e6ff90",
            end_color="#7a5cff00",
            size=0.8,
            end_size=0.3,
            speed=(0, 0),
            life=(0.28, 0.28),
            rate=120,
            additive=True,
            layer=0,
        )
        return self.world.spawn(
            ep.Transform(position),
            # A bullet is swept against the flippers too, not only against the walls.
            ep.RigidBody(velocity=velocity, bullet=True, fixed_rotation=True),
            ep.Collider(ep.Circle(layout.BALL_RADIUS), friction=0),
            ep.Sprite("ball", 2.2 * layout.BALL_RADIUS, layer=3),
            trail,
            Ball(),
        )

    def serve(self) -> ep.Entity:
        return self.add_ball(layout.PLUNGER + ep.Vec2(0, 0.6))

    @property
    def waiting(self) -> bool:
        """Whether a ball is on the plunger."""
        x = layout.LANE_X
        found = self.world.iter_overlap_box((x - 0.1, 0), (x + 0.1, 2.2))
        return any(Ball in entity for entity, _ in found)

    def work_coils(self, scene: ep.Scene, dt: float) -> None:
        keys, audio = scene.input, scene.game.audio
        for side, action in zip(SIDES, ("left", "right"), strict=True):
            raised = self.powered and keys.held(action)
            self.flippers[side].motor_speed = -side * (FLIP_SPEED if raised else -DROP_SPEED)
            if raised and keys.pressed(action):
                audio.play("flip", 0.5, pan=0.4 * side)
        pull = -self.plunger.translation / PLUNGER_TRAVEL
        if self.powered and keys.held("plunge"):
            self.plunger.motor_speed = -1.3
        elif pull < 0.02:
            self.plunger.motor_speed = 0.5
        elif (self.plunger.motor_speed or 0) < 1:
            self.plunger.motor_speed = 18.5 + 6 * pull
            audio.play("plunge", 0.3 + 0.5 * pull, pan=0.6)

    def watch_balls(self, scene: ep.Scene, dt: float) -> None:
        for _, ball, body, place in self.world.query(Ball, ep.RigidBody, ep.Transform):
            speed = body.velocity.length
            if speed > TOP_SPEED:
                body.velocity *= TOP_SPEED / speed
            # Like a real machine, shake loose a ball that has come to rest above the flippers.
            ball.still = ball.still + dt if speed < 0.2 and place.position.y > 3.6 else 0.0
            if ball.still > 1.5:
                body.velocity = scene.game.random.uniform(-2, 2), 3

    def bump(self, ball: ep.Entity, bumper: ep.Entity, contact: ep.Contact) -> None:
        centre = bumper[ep.Transform].position
        self.kick(ball, (ball[ep.Transform].position - centre).normalized(), BUMPER_KICK)
        bumper[ep.Sprite].scale = 1.22
        self.scene.tween(bumper[ep.Sprite], 0.25, "out", scale=1)
        self.flash(centre, PINK, 4.5)
        self.scene.game.audio.play("pop", 0.5, pitch=1 + 0.08 * centre.x, pan=centre.x / 6)
        self.scene.emit(Bumped(250))

    def sling(self, ball: ep.Entity, sling: ep.Entity, contact: ep.Contact) -> None:
        place = ball[ep.Transform].position
        top, bottom, _ = layout.SLINGS[1 if place.x > 0 else -1]
        face = (bottom - top).perpendicular().normalized() * (-1 if place.x > 0 else 1)
        if contact.normal.dot(face) < -0.98:
            self.kick(ball, face, SLING_KICK)
            self.flash(top.lerp(bottom, 0.5), CYAN, 3.5)
            self.scene.game.audio.play("twang", 0.5, pan=place.x / 6)
            self.scene.emit(Bumped(50))

    def knock(self, ball: ep.Entity, other: ep.Entity, contact: ep.Contact) -> None:
        self.scene.game.audio.play("knock", min(contact.approach_speed / 50, 0.4))

    def kick(self, ball: ep.Entity, way: ep.Vec2, speed: float) -> None:
        """Send a ball off along a direction. No two kicks are alike, so no orbit lasts."""
        body = ball[ep.RigidBody]
        way = way.rotated(self.scene.game.random.uniform(-0.08, 0.08))
        body.velocity += way * (speed - body.velocity.dot(way))
        self.scene.burst(SPARKS, ball[ep.Transform].position, 8)

    def flash(self, position: ep.Vec2, color: str, size: float) -> None:
        light = ep.Particles(
            image="glow",
            color=color,
            end_color=f"{color}00",
            size=size,
            speed=(0, 0),
            life=(0.3, 0.3),
            additive=True,
        )
        self.scene.burst(light, position, 1)

    def draw_spring(self, canvas: ep.Canvas) -> None:
        top = self.plunger.b[ep.Transform].interpolated[1] - 0.25
        coil = [(layout.LANE_X + 0.24 * (-1) ** i, top - (top + 0.3) * i / 10) for i in range(11)]
        canvas.lines(coil, "#b9c4f0", width=0.06)
