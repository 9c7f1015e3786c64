import itertools
import math

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep

TILES = {
    "#": ep.Tile(solid=True),
    "m": ep.Tile(cost=3),
    "r": ep.Tile(cost=0.5),
    "o": ep.Tile(shape=ep.Circle(0.2)),
    "D": ep.Tile(solid=True, cost=5),
    "~": ep.Tile(sensor=True, cost=math.inf),
}
COSTS = {".": 1, "m": 3, "r": 0.5}


def step_cost(cells, size, a, b, diagonal):
    across, down = b[0] - a[0], b[1] - a[1]
    touched = [cells[row, column] for column in (a[0], b[0]) for row in (a[1], b[1])]
    if "#" in touched or max(abs(across), abs(down)) > 1 or (across and down and not diagonal):
        return math.inf
    length = math.hypot(across * size[0], down * size[1])
    return length * (COSTS[touched[0]] + COSTS[touched[-1]]) / 2


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_paths_and_fields_are_as_cheap_as_floyd_warshall_finds(seed, diagonal):
    dice, size = np.random.default_rng(seed), [(1, 1), (0.5, 2)][seed % 2]
    cells = dice.choice(list("....##mr"), (8, 9))
    tiles = ep.TileMap(cells, TILES, size)
    free = [(column, row) for (row, column), key in np.ndenumerate(cells) if key != "#"]
    best = np.array([[step_cost(cells, size, a, b, diagonal) for b in free] for a in free])
    for via in range(len(free)):
        best = np.minimum(best, best[:, via, None] + best[via])
    centres = [tiles.center(cell) for cell in free]
    field = tiles.flow_field([centres[0], centres[-1]], diagonal=diagonal)
    assert list(map(field.distance, centres)) == approx(np.minimum(best[0], best[-1]))
    for index, centre in enumerate(centres):
        way = field.path(centre)
        steps = itertools.pairwise([free[index], *map(tiles.cell_at, way or ())])
        cost = sum(step_cost(cells, size, a, b, diagonal) for a, b in steps) if way else math.inf
        assert cost == approx(min(best[0, index], best[-1, index]))
        assert not way or (way[0] - centre).normalized() == approx(field.direction(centre))
    for first, last in dice.integers(len(free), size=(30, 2)):
        path = tiles.path(centres[first], centres[last], diagonal=diagonal)
        steps = itertools.pairwise([free[first], *map(tiles.cell_at, path or ())])
        cost = sum(step_cost(cells, size, a, b, diagonal) for a, b in steps) if path else math.inf
        assert cost == approx(best[first, last])


def test_a_path_ends_at_its_goal_and_follows_edits_and_rollbacks():
    world, tiles = ep.World(), ep.TileMap(["...", ".#.", ".#."], TILES)
    world.spawn(ep.Transform((10, 0)), tiles)
    ends = (10.2, 0.2), (12.9, 0.1)
    around = [(10.5, 1.5), (10.5, 2.5), (11.5, 2.5), (12.5, 2.5), (12.5, 1.5), (12.9, 0.1)]
    assert tiles.path(*ends) == tiles.flow_field(ends[1]).path(ends[0]) == around
    assert tiles.path(*ends, reach=5.9) is None
    snapshot = world.snapshot()
    tiles[1, 0] = "~"
    assert tiles.path(*ends) is None
    tiles[1, 2] = "D"
    assert tiles.path(*ends) == [(11.5, 0.5), (12.9, 0.1)]
    world.restore(snapshot)
    assert tiles.path(*ends) == around
    assert tiles.path(ends[0], (10.3, 0.3)) == [(10.3, 0.3)]


def test_ways_lead_out_of_any_cell_and_end_beside_a_pillar_but_not_in_a_wall():
    tiles = ep.TileMap([".o.#"], TILES)
    assert tiles.path((0.5, 0.5), (1.1, 0.1)) == [(1.1, 0.1)]
    assert tiles.path((3.5, 0.5), (2.5, 0.5)) == [(2.5, 0.5)]
    for start, goal in [(0.5, 2.5), (2.5, 3.5), (-1, 0.5), (0.5, 9)]:
        assert tiles.path((start, 0.5), (goal, 0.5)) is None


def test_a_field_has_no_direction_where_it_has_no_way():
    tiles = ep.TileMap(["....#."], TILES)
    field = tiles.flow_field((0.25, 0.5), reach=2)
    points = [(x, 0.5) for x in (0.1, 0.25, 2.5, 3.5, 5.5, -1, 1e9)]
    expected = [[1, 0], [0, 0], [-1, 0], [0, 0], [0, 0], [0, 0], [0, 0]]
    assert field.directions(points).tolist() == expected
    assert [list(field.direction(point)) for point in points] == expected
    for goals in ([], (99, 0), (4.5, 0.5)):
        nowhere = tiles.flow_field(goals)
        assert not nowhere.directions(points).any() and nowhere.distance(points[0]) == math.inf


def test_hundreds_of_bodies_find_their_way_through_a_maze(tmp_path):
    rows = ["#########", "#.......#", "#.#####.#", "#.#.#...#", "#.#.#.###", "#...#...#", "#" * 9]
    world, tiles = ep.World(gravity=(0, 0)), ep.TileMap(rows, TILES)
    world.spawn(ep.Transform((3, -2), 0.4), tiles)
    goal = tiles.center((7, 5))
    world.spawn(tiles.flow_field(goal))
    world.save(tmp_path / "maze.save")
    ((_, field),) = ep.World.load(tmp_path / "maze.save").query(ep.FlowField)
    starts = np.repeat([tiles.center(cell) for cell in tiles.find(".")], 8, axis=0)
    starts += np.random.default_rng(0).uniform(-0.1, 0.1, starts.shape)
    collider = ep.Collider(ep.Circle(0.3), friction=0, filter=ep.Filter(group=-1))
    crowd = world.spawn_many(starts, ep.RigidBody(), collider)
    for _ in range(260):
        crowd.velocities = 6 * field.directions(crowd.positions)
        world.step()
    assert np.abs(crowd.positions - goal).max() < 0.11
