"""Plays the game to its end, by looking at the world and pressing keys."""

from collections.abc import Callable

import ecsphys as ep
from ecsphys_games.platformer.rules import Rules


class Player:
    def __init__(self, game: ep.Game) -> None:
        self.game = game
        self.rules: Rules = game.scene.state
        self._down: set[str] = set()

    def hold(self, key: str, down: bool) -> None:
        if down != (key in self._down):
            (self.game.input.press if down else self.game.input.release)(key)
            self._down ^= {key}

    def let_go(self) -> None:
        for key in sorted(self._down):
            self.hold(key, False)

    def nearest(self, tag: str) -> ep.Vec2:
        places = (transform.position for _, transform in self.rules.world.query(ep.Transform, tag))
        here = self.rules.position
        return min(places, key=lambda place: (place - here).length, default=here + ep.Vec2(99, 0))

    async def steer(self, x: float | Callable[[], float], until: Callable[[], bool]) -> None:
        """Head for a place, braking in time, for a tick at least."""
        while self.game.scene is self.rules.scene:
            speed = self.rules.character.velocity.x
            ahead = (x() if callable(x) else x) - self.rules.position.x - speed * abs(speed) / 70
            self.hold("right", ahead > 0.1)
            self.hold("left", ahead < -0.1)
            await ep.wait.tick()
            if until() and not self.rules.busy:
                return

    async def walk(self, x: float) -> None:
        await self.steer(x, lambda: abs(self.rules.position.x - x) < 0.2)

    async def land(self, x: float | Callable[[], float]) -> None:
        await self.steer(x, lambda: self.rules.character.grounded or self.rules.hero.swimming)

    async def jump(self, x: float | Callable[[], float]) -> None:
        await self.land(self.rules.position.x)
        self.hold("jump", True)
        await self.steer(x, lambda: not self.rules.character.grounded)
        await self.land(x)
        self.hold("jump", False)
        await ep.wait.tick()

    async def wait(self, until: Callable[[], bool]) -> None:
        self.let_go()
        await ep.wait.until(until)

    async def stomp(self) -> None:
        def slime() -> float:
            return self.nearest("slime").x

        await self.steer(slime, lambda: abs(slime() - self.rules.position.x) < 2.6)
        x = slime()
        await self.jump(lambda: slime() if abs(slime() - x) < 4 else x + 1)

    async def swim(self, x: float, y: float) -> None:
        """Dive or paddle to a point, or leap out towards it."""

        def arrived() -> bool:
            position, character = self.rules.position, self.rules.character
            self.hold("down", position.y > y + 0.3)
            stroke = position.y < y - 0.2 and character.velocity.y < 1 and self.rules.hero.swimming
            self.hold("jump", stroke and "jump" not in self._down)
            return (position - (x, y)).length < 0.5

        await self.steer(x, arrived)
        self.hold("down", False)
        self.hold("jump", False)


async def meadow(fox: Player) -> None:
    await fox.walk(8.7)
    await fox.jump(13)
    await fox.stomp()
    await fox.walk(25.5)
    for x in (27, 28.5, 31):
        await fox.jump(x)
    await fox.walk(40.3)
    await fox.wait(lambda: fox.nearest("raft").x < 42.8)
    await fox.walk(42.5)
    await fox.wait(lambda: fox.nearest("raft").x > 50)
    await fox.jump(53.5)
    await fox.walk(62.9)
    for point in ((62.9, 3), (64.5, 3), (66.5, 2.8), (68.5, 3), (70.4, 3), (71.6, 6.8)):
        await fox.swim(*point)
    await fox.stomp()
    await fox.walk(78)
    await fox.jump(79.5)
    await fox.walk(91)


async def heights(fox: Player) -> None:
    await fox.steer(13, lambda: fox.nearest("crate").x > 13.3)
    await fox.jump(13.4)
    await fox.jump(15)
    await fox.stomp()
    for edge in (22.1, 28.1):
        await fox.walk(edge)
        await fox.jump(edge + 4.5)
    await fox.walk(33.3)
    await fox.wait(lambda: fox.nearest("raft").y < 7)
    await fox.jump(35.5)
    await fox.wait(lambda: fox.nearest("raft").y > 12.4)
    await fox.jump(38.5)
    await fox.walk(45.5)
    fox.hold("down", True)
    await fox.steer(45.5, lambda: fox.rules.position.y < 6)
    await fox.walk(50.6)
    for point in ((50.6, 2.8), (53.5, 2.8), (56.4, 2.8), (57.6, 5.8)):
        await fox.swim(*point)
    await fox.walk(67.5)
    await fox.stomp()
    await fox.walk(83)


async def play(game: ep.Game) -> None:
    for route in (meadow, heights):
        await ep.wait.seconds(1)
        game.input.tap("enter")
        await ep.wait.until(lambda: game.scene.name == "level")
        fox = Player(game)
        await ep.wait.first(played=route(fox), stuck=ep.wait.seconds(120))
        fox.let_go()
        if game.scene.name != "won":
            return
    await ep.wait.seconds(1.5)
