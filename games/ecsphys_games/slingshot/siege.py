"""One attempt at one level."""

import ecsphys as ep
from ecsphys_games.slingshot import scenery, things
from ecsphys_games.slingshot.damage import PUFF, Damage, Scored
from ecsphys_games.slingshot.levels import Level
from ecsphys_games.slingshot.sling import REST, Sling, launch_velocity
from ecsphys_games.slingshot.things import Health, Shot
from ecsphys_plugins.explosions import Explosions, detonate

SPARE_SHOT_POINTS = 1000
FUSE = 0.7
LONGEST_TURN = 7.0


class Siege:
    """Builds a level, and takes turns until the grumps or the shots run out."""

    def __init__(self, scene: ep.Scene, level: Level) -> None:
        self.scene, self.level, self.damage = scene, level, Damage(scene)
        self.world = scene.create_world(plugins=[self.damage, Explosions(self.damage.explode)])
        self.score = 0
        self.fired = 0
        self.ready = False
        """Whether a shot is in the pouch."""
        self.trail: list[ep.Vec2] = []
        scenery.build(scene, level.sky)
        for piece in level.pieces:
            if piece.kind == "mound":
                scenery.mound(self.world, level.sky, piece.x, piece.width, piece.height)
            else:
                things.spawn_piece(self.world, piece)
        self.sling = Sling(scene)
        self.waiting = [
            (kind, things.spawn_shot(self.world, kind, -0.9 - 0.84 * index))
            for index, kind in enumerate(level.shots)
        ]
        scene.on(Scored)(self.add_points)
        scene.system(self.track)
        scene.draw(layer=-1)(lambda canvas: canvas.circles(self.trail, 0.07, "#ffffffa0"))
        self.world.on_begin(Shot)(self.strike)

    @property
    def stars(self) -> int:
        return 1 + sum(self.score >= needed for needed in self.level.stars)

    async def play(self) -> bool:
        """Returns whether the level was won."""
        home = self.scene.camera.position
        while self.waiting and self.world.count("grump"):
            kind, shot = self.waiting.pop(0)
            self.scene.tween(self.scene.camera, 0.6, position=home, zoom=1)
            await self.load(kind, shot)
            _, pull = await ep.wait.first(pull=self.aim(shot), cleared=ep.wait.until(self.cleared))
            self.ready = self.sling.held = False
            if self.cleared():
                self.waiting.append((kind, shot))
            else:
                await self.fly(kind, shot, pull)
        if not self.cleared():
            # The last tower may still be on its way down.
            await ep.wait.first(calm=ep.wait.until(self.calm), late=ep.wait.seconds(4))
            if not self.cleared():
                return False
        await self.scene.tween(self.scene.camera, 0.5, position=home, zoom=1)
        for _, shot in self.waiting:
            self.scene.emit(Scored(SPARE_SHOT_POINTS, shot[ep.Transform].position))
            self.scene.game.audio.play("pop", 0.5, pitch=1.4)
            await ep.wait.seconds(0.3)
        await ep.wait.seconds(0.5)
        return True

    async def load(self, kind: str, shot: ep.Entity) -> None:
        for index, (_, other) in enumerate(self.waiting):
            place = other[ep.Transform]
            self.scene.tween(place, 0.5, position=(-0.9 - 0.84 * index, place.position.y))
        await self.scene.tween(shot[ep.Transform], 0.6, "back", position=REST)
        self.sling.load_radius = things.SHOTS[kind][0]
        self.ready = True

    async def aim(self, shot: ep.Entity) -> ep.Vec2:
        while (pull := self.sling.follow_mouse()) is None:
            shot[ep.Transform].position = REST + self.sling.pull
            await ep.wait.tick()
        shot[ep.Transform].position = REST + pull
        return pull

    async def fly(self, kind: str, shot: ep.Entity, pull: ep.Vec2) -> None:
        scene = self.scene
        things.fire(shot, kind, launch_velocity(pull))
        scene.game.audio.play("launch")
        self.fired += 1
        self.trail.clear()
        if kind == "bomb":
            scene.start(self.burn(shot), owner=shot)
        await ep.wait.until(lambda: not shot.alive or shot[Shot].struck)
        if shot[ep.Transform].position.x > 12 if shot.alive else kind == "bomb":
            scene.tween(scene.camera, 1.2, position=(18.5, 5.6), zoom=1.25)
        await ep.wait.seconds(1.2)
        await ep.wait.first(
            calm=ep.wait.until(self.calm),
            cleared=ep.wait.until(self.cleared),
            impatient=ep.wait.press("mouse_left"),
            late=ep.wait.seconds(LONGEST_TURN),
        )
        if shot.alive:
            scene.burst(PUFF, shot[ep.Transform].position, 10)
            shot.despawn()

    async def burn(self, bomb: ep.Entity) -> None:
        async def fuse() -> None:
            await ep.wait.contact(bomb)
            await self.scene.tween(bomb[ep.Sprite], FUSE, "in", scale=1.35, tint="#ff9a7a")

        await ep.wait.first(click=ep.wait.press("mouse_left"), fuse=fuse())
        detonate(bomb)

    def strike(self, shot: ep.Entity, other: ep.Entity, contact: ep.Contact) -> None:
        shot[Shot].struck = True

    def track(self, scene: ep.Scene, dt: float) -> None:
        for entity, shot, body, place in self.world.query(Shot, ep.RigidBody, ep.Transform):
            shot.velocity = body.velocity
            if not shot.struck and self.world.step_count % 3 == 0:
                self.trail.append(place.position)
            if not -12 < place.position.x < 36:
                entity.despawn()
        for entity, _, place in self.world.query(Health, ep.Transform, "grump"):
            if not scenery.FIELD[0][0] < place.position.x < scenery.FIELD[1][0]:
                self.damage.destroy(entity, place.position)

    def cleared(self) -> bool:
        return self.world.count("grump") == 0

    def calm(self) -> bool:
        return all(
            body.velocity.length < 0.5 for _, _, body in self.world.query(Health, ep.RigidBody)
        )

    def add_points(self, event: Scored) -> None:
        self.score += event.points
        size, color = (0.85, "#ffe066") if event.points >= 500 else (0.5, "white")
        text = ep.Text(str(event.points), 0, color=color, outline="#2b1b2e", bold=True)
        text.layer = 12
        x, y = event.position
        label = self.world.spawn(ep.Transform((x, y + 0.6)), text)

        async def float_away() -> None:
            self.scene.tween(label[ep.Transform], 1.1, "out", position=(x, y + 2))
            await self.scene.tween(text, 0.3, "back", size=size)
            await ep.wait.seconds(0.5)
            await self.scene.tween(text, 0.3, size=0)
            label.despawn()

        self.scene.start(float_away())
