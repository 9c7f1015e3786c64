"""Takes the first player's seat, and beats the computer through that player's own actions."""

from dataclasses import replace

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.artillery.bot import Bot
from ecsphys_games.artillery.gunner import Orders

MATCHES = 4


async def autoplay(game: ep.Game) -> None:
    await ep.wait.seconds(1.5)
    for label, value in {"Options": None, "Computer": "Recruit", "Back": None}.items():
        await ui.use(game, label, value)
        await ep.wait.seconds(0.4)
    await ui.use(game, "One player")
    for _ in range(MATCHES):
        await ep.wait.until(lambda: game.scene.name == "fight")
        while game.scene.name == "fight":
            await _play_round(game, game.scene)
        await ep.wait.seconds(2.5)
        if game.won:
            return
        await ui.use(game, "Rematch")


async def _play_round(game: ep.Game, scene: ep.Scene) -> None:
    # The game's own dice are left alone, since a replay runs without this script.
    bot = Bot(scene.state, 0, error=0, seed=game.time)
    await ep.wait.first(bot=bot.play(), hands=_work_keys(game, bot))
    _press(game.input.players[0], Orders())
    await ep.wait.until(lambda: game.scene is not scene)


async def _work_keys(game: ep.Game, bot: Bot) -> None:
    held = None
    while True:
        if held != bot.orders:
            held = replace(bot.orders)
            _press(game.input.players[0], held)
        await ep.wait.tick()


def _press(player: ep.Player, orders: Orders) -> None:
    player.move_stick((orders.move, orders.lift))
    for action in ("jump", "fire", "rope"):
        player.press(action, getattr(orders, action))
