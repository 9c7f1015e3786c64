"""What editing and spawning a map cost as it grows, and what finding ways over one costs."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from ecsphys.app.game import Game
from ecsphys.app.scene import Scene
from ecsphys.app.session import Session
from ecsphys.components.tiles.tile import Tile
from ecsphys.components.tiles.tile_map import TileMap
from ecsphys.tiled.reader import load_map
from ecsphys.world.world import World

SIDES = 100, 1000
SPAWNED_SIDES = 100, 316
ROOM = 10
AGENTS = 500


def rooms(side: int) -> TileMap:
    """Square rooms, with a door in each wall."""
    room = np.zeros((ROOM, ROOM), int)
    room[0] = room[:, 0] = 1
    room[0, ROOM // 2] = room[ROOM // 2, 0] = 0
    tiles = {0: Tile(color="tan"), 1: Tile(color="grey", solid=True)}
    return TileMap(np.tile(room, (side // ROOM, side // ROOM)), tiles)


def edit_costs(sides: tuple[int, ...] = SIDES, edits: int = 200) -> list[float]:
    """For each side, the median ms to edit one tile in view, step, and prepare the picture."""

    def level(side: int) -> Callable[[Scene], TileMap]:
        def set_up(scene: Scene) -> TileMap:
            scene.world.spawn(tiles := rooms(side))
            scene.camera.height, scene.camera.position = 24, tiles.center((ROOM * 3, ROOM * 3))
            return tiles

        return set_up

    def edit(session: Session, number: int) -> None:
        tiles, cell = session.game.scene.state, (ROOM * 2 + number % 19, ROOM * 2 + number % 17)
        tiles[cell] = 1 - tiles[cell]
        session.tick()
        session.frame_builder.build()

    with ExitStack() as stack:
        sessions = [stack.enter_context(Session(Game(level(side)))) for side in sides]
        # The maps take turns, so that they share whatever else the machine is doing.
        costs = [[_ms(edit, session, number) for session in sessions] for number in range(edits)]
    return [median(column) for column in zip(*costs, strict=True)]


def search_costs(side: int = SIDES[0], agents: int = AGENTS) -> tuple[float, float]:
    """The ms that agents take to head for one goal: by one flow field, and by a path for each."""
    tiles, goal = rooms(side), (side / 2 + 2.5,) * 2
    starts = np.random.default_rng(0).uniform(0, side, (agents, 2))
    tiles.path(goal, goal)
    field = min(_ms(lambda: tiles.flow_field(goal).directions(starts)) for _ in range(5))
    return field, _ms(lambda: [tiles.path(start, goal) for start in starts])


def spawn_cost(side: int) -> float:
    """The ms to spawn a Tiled map of noise. Half of it is solid, and a third of that is round."""
    cell, disc = {"tilewidth": 16, "tileheight": 16}, {"ellipse": True, "width": 16, "height": 16}
    tiles = [{"id": 0}, {"id": 1, "objectgroup": {"objects": [disc]}}]
    gids = np.random.default_rng(0).choice([0, 0, 0, 1, 1, 2], side * side).tolist()
    sheet = {"image": "sheet.png", "imagewidth": 32, "imageheight": 16, "tiles": tiles}
    layer = {"type": "tilelayer", "name": "ground", "data": gids}
    level = {"type": "map", "width": side, "height": side, **cell}
    with TemporaryDirectory() as folder:
        path = Path(folder, "noise.json")
        path.write_text(json.dumps(level | {"tilesets": [sheet | cell], "layers": [layer]}))
        world = World()
        return _ms(lambda: load_map(path).spawn(world, solid=["ground"]))


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console()
    table = Table("Measure", "Result", "Against", "Ratio", title="Tile maps")
    with console.status("Measuring"):
        small, large = edit_costs()
        field, paths = search_costs()
        quick, slow = map(spawn_cost, SPAWNED_SIDES)
    few, many, fewer, more = (f"{side:,} x {side:,}" for side in (*SIDES, *SPAWNED_SIDES))
    for measure, result, other, against in (
        (f"Edit one tile of {many}, step and draw", large, few, small),
        (f"A flow field for {AGENTS} agents on {few}", field, "a path each", paths),
        (f"Spawn a Tiled map of {more}, with round tiles", slow, fewer, quick),
    ):
        table.add_row(
            measure, f"{result:.2f} ms", f"{other}: {against:.2f} ms", f"{result / against:.2f}"
        )
    console.print(table)


def _ms(action: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    action(*arguments)
    return (process_time() - start) * 1000
