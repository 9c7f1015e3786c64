import copy
import math
import pickle
import random

import numpy as np
import pytest
import shapely
from pytest import approx

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.components.tiles.outlines import Outliner

SLOPE = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5)]
TILES = {
    "#": ep.Tile(solid=True),
    "%": ep.Tile("moss", solid=True),
    "i": ep.Tile(solid=True, friction=0, tag="ice"),
    "/": ep.Tile(shape=ep.Polygon(SLOPE)),
    "_": ep.Tile(shape=ep.Box(1, 0.5, offset=(0, -0.25))),
    "o": ep.Tile(shape=ep.Circle(0.4)),
    "-": ep.Tile(one_way=True),
    "~": ep.Tile(sensor=True, tag="water"),
}


def spawned(cells, at=(0, 0), **options):
    world, tiles = ep.World(gravity=(0, -10)), ep.TileMap(cells, TILES, **options)
    world.spawn(ep.Transform(at), tiles)
    return world, tiles


def scattered(seed, keys, rows=20, columns=37):
    return np.random.default_rng(seed).choice(list(keys), (rows, columns))


def shapes(world):
    return sorted(
        (tuple(transform.position), sorted(entity.tags), repr(fixture.shape))
        for entity, transform, collider in world.query(ep.Transform, ep.Collider, "terrain")
        for fixture in collider.fixtures
    )


def lines(world):
    for _, transform, collider in world.query(ep.Transform, ep.Collider, "terrain"):
        yield from (fixture.shape.moved(transform.position) for fixture in collider.fixtures)


def height_at(world, x, top=100):
    hit = world.raycast((x, top), (x, -100))
    return hit and hit.point.y


def test_text_is_read_with_its_top_row_first():
    world, tiles = spawned(
        """
        #
        ##.
        """,
        at=(10, 5),
        size=(2, 0.5),
    )
    assert (tiles.columns, tiles.rows, tiles.bounds) == (3, 2, ((10, 5), (16, 6)))
    assert tiles.find("#") == [(0, 0), (0, 1), (1, 1)]
    assert (tiles[1, 0], tiles[2, 1]) == (" ", ".")
    assert tiles.tiles[" "] == tiles.tiles["."] == ep.Tile()
    assert [height_at(world, x) for x in (11, 13, 15)] == [approx(6), approx(5.5), None]


def test_an_array_is_indexed_by_row_and_a_map_by_column():
    tiles = ep.TileMap(np.array([[0, 7, 0], [1, 1, 1]]), {1: ep.Tile(), 7: ep.Tile()})
    assert tiles[1, 0] == 7
    assert tiles[1:, :].tolist() == [[7, 0], [1, 1]]
    assert ep.TileMap(np.eye(2, dtype=bool), {1: ep.Tile()}).find(1) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("angle", [0, 0.7, -2])
def test_cells_and_points_convert_both_ways(angle):
    world, tiles = spawned(["...", "..#"], at=(-3, 8), size=(2, 0.5))
    tiles.entity[ep.Transform].angle = angle
    assert tiles.center((2, 1)) == approx(ep.Vec2(5, 0.25).rotated(angle) + (-3, 8))  # noqa: RUF005
    for cell in [(0, 0), (2, 1), (-4, 9)]:
        assert tiles.cell_at(tiles.center(cell)) == cell
    assert (2, 1) in tiles and (3, 1) not in tiles and (-1, 0) not in tiles
    world.step()
    assert world.raycast(tiles.center((0, 1)), tiles.center((2, 1))).distance == approx(3)


def test_slices_fill_and_stamp_and_may_overhang():
    tiles = ep.TileMap(["...."] * 3, TILES)
    tiles[-5:2, 1:] = "#"
    tiles[2:5, -1:1] = ["ooo", "i-o"]
    tiles[0, 2] = None
    tiles[9:12, 0:2] = "#"
    tiles[-4:-2, 0:1] = ["##"]
    assert ["".join(row) for row in tiles[:, :]] == ["..i-", "##..", " #.."]


@pytest.mark.parametrize("seed", range(4))
def test_chains_are_exactly_the_boundary_of_the_solid(seed):
    cells, dice = scattered(seed, "  ##%i/_"), random.Random(seed)
    world, tiles = spawned(cells)
    areas = []
    for (row, column), key in np.ndenumerate(cells):
        flip = (-1, -1) if key in "/_" and dice.random() < 0.1 else (1, 1)
        if flip != (1, 1):
            tiles.flip((column, row), x=True, y=True)
        if key != " ":
            corners = np.array((TILES[key].shape or ep.Box(1, 1)).vertices)
            areas.append(shapely.Polygon(corners * flip + tiles.center((column, row))))
    boundary = shapely.union_all(areas).boundary
    chains = list(lines(world))
    drawn = [shapely.LineString(c.points + c.points[: c.loop]) for c in chains]
    assert sum(line.length for line in drawn) == approx(boundary.length)
    assert shapely.union_all(drawn).equals(boundary)
    # Each chain that stops points its ghost vertex along the one that carries on.
    heads = {(c.points[0], round((c.points[1] - c.points[0]).angle, 6)) for c in chains}
    for chain in (chain for chain in chains if not chain.loop):
        assert (chain.points[-1], round((chain.after - chain.points[-1]).angle, 6)) in heads


@pytest.mark.parametrize("seed", range(3))
def test_an_edited_map_has_the_colliders_of_a_fresh_one(seed):
    (world, tiles), dice = spawned(scattered(seed, "   ###i/_o-~")), random.Random(seed)
    for _ in range(40):
        column, row = dice.choice([0, 14, 15, 16, 17, 31, 32, 36]), dice.randrange(13, 20)
        width = dice.choice([1, 1, 1, 3])
        tiles[column : column + width, row : row + width] = dice.choice("  #i/_o-~")
    assert shapes(world) == shapes(spawned(tiles[:, :])[0])
    check_tables(world._engine.binding)


@pytest.mark.parametrize("speed", [-9, -2, 2, 9])
@pytest.mark.parametrize("shape", [ep.Box(1, 1), ep.Circle(0.5)], ids=repr)
@pytest.mark.parametrize("floor", ["#", "#i", "-"])
def test_nothing_bumps_at_the_seams_while_the_floor_is_edited(floor, shape, speed):
    world, tiles = spawned([(floor * 64)[:64], "#" * 64])
    start = 32 - speed * 1.5
    body = ep.RigidBody(velocity=(speed, 0))
    thing = world.spawn(ep.Transform((start, 2.5)), body, ep.Collider(shape, friction=0))
    for step in range(180):
        if step % 20 == 10:
            tiles[tiles.cell_at(thing[ep.Transform].position)[0], 1] = " #"[step % 3 == 0]
        world.step()
        assert body.velocity.x == approx(speed, abs=1e-3) and abs(body.velocity.y) < 0.05


def test_a_character_runs_up_a_slope_that_crosses_chunks():
    rows = [" " * (45 - row) + "/" + "#" * (row + 6) for row in range(24)] + ["#" * 52]
    world, _ = spawned(rows)
    hero = ep.Character(max_slope=1.0)
    entity = world.spawn(ep.Transform((14, 1.51)), ep.Collider(ep.Box(0.6, 1)), hero)
    while entity[ep.Transform].position.x < 48 and world.step_count < 600:
        hero.velocity = ep.Vec2(10, hero.velocity.y)
        world.step()
    assert entity[ep.Transform].position == approx((48, 25.5), abs=0.2)


def test_digging_wakes_what_rests_there_and_keeps_other_contacts():
    world, tiles = spawned(["..#...#.", "........", "########"])
    near, far = (
        world.spawn(ep.Transform((x, 3.5)), ep.RigidBody(), ep.Collider(ep.Box(0.8, 1)))
        for x in (2.5, 6.5)
    )
    world.step(90)
    assert near[ep.RigidBody].asleep
    ended = []
    world.on_end(far)(lambda *_: ended.append(True))
    tiles[2, 0] = "."
    world.step(90)
    assert near[ep.Transform].position.y == approx(1.5, abs=0.01) and not ended


@pytest.mark.parametrize(("jump", "lands"), [(1.5, 1), (2.5, 2), (3.5, 3), (5, 4)])
def test_each_of_stacked_one_way_tiles_has_a_top(jump, lands):
    world, _ = spawned(["-"] * 4 + ["#"], at=(0, -1))
    body = ep.RigidBody(velocity=(0, math.sqrt(20 * jump)))
    ball = world.spawn(ep.Transform((0.5, 0.1)), body, ep.Collider(ep.Circle(0.1)))
    world.step(150)
    assert ball[ep.Transform].position.y == approx(lands + 0.1, abs=0.01)


def test_sensor_tiles_are_filled_and_tagged():
    cells = scattered(1, " ~~~")
    world, _ = spawned(cells)
    assert sum(shape.area for shape in lines(world)) == (cells == "~").sum()
    world, _ = spawned(["~~~"] * 3)
    wet = []
    world.on_begin(ep.RigidBody, "water")(lambda thing, *_: wet.append(thing))
    ball = world.spawn(ep.Transform((1.5, 1.5)), ep.RigidBody(), ep.Collider(ep.Circle(0.1)))
    world.step()
    assert wet == [ball]


def test_tiles_with_other_filters_do_not_merge():
    world, pit = ep.World(), ep.Tile(solid=True, filter=ep.Filter(category=2))
    world.spawn(ep.TileMap(["p#"], {"p": pit, "#": ep.Tile(solid=True)}))
    assert world.raycast((-1, 0.5), (3, 0.5), filter=ep.Filter(mask=1)).point.x == approx(1)


@pytest.mark.parametrize(
    "shape", [ep.Circle(0.1), ep.Box(0.2, 0.2), ep.Ellipse(0.2, 0.2)], ids=repr
)
@pytest.mark.parametrize(
    ("flips", "centre"),
    [("", (0.8, 0.6)), ("x", (0.2, 0.6)), ("y", (0.8, 0.4)), ("diagonal", (0.4, 0.2))],
)
def test_a_shape_flips_with_its_tile(shape, flips, centre):
    world, tiles = ep.World(), ep.TileMap([[1]], {1: ep.Tile(shape=shape.moved((0.3, 0.1)))})
    world.spawn(tiles)
    tiles.flip((0, 0), **dict.fromkeys(flips.split(), True))
    ((low, high),) = (each.bounds() for each in lines(world))
    assert (low + high) / 2 == approx(centre, abs=0.005)


def test_a_tile_may_overhang_its_cell():
    world = ep.World()
    world.spawn(ep.TileMap(["T"], {"T": ep.Tile(solid=True, size=(2, 3))}))
    assert height_at(world, 1.9) == approx(3)


@pytest.mark.parametrize("side", [48, 320])
def test_an_edit_merges_only_the_chunks_beside_it(side, monkeypatch):
    _, tiles = spawned(np.full((side, side), "#"))
    calls, merge = [], Outliner.shapes
    monkeypatch.setattr(Outliner, "shapes", lambda *given: calls.append(1) or merge(*given))
    for cell, key, chunks in [((20, 20), " ", 1), ((31, 31), " ", 4), ((5, 5), "%", 0)]:
        calls.clear()
        tiles[cell] = key
        assert len(calls) == chunks


def test_a_snapshot_notes_nothing_for_each_chunk():
    world, _ = spawned(np.tile([["#", " "], [" ", " "]], (1, 200)))
    world.snapshot()
    records = dict(world._engine.database.records)
    assert not world.snapshot()._contents
    assert all(world._engine.database.records[each] is records[each] for each in world.entities)


def play_on(world, seed):
    ((_, tiles),), dice = world.query(ep.TileMap), random.Random(seed)
    for _ in range(12):
        tiles[dice.randrange(12, 22), dice.randrange(3)] = dice.choice("   #/i")
        world.step(5)
    return world.state_hash(), tiles[:, :].tolist(), shapes(world), tiles.path((0, 2.5), (30, 2.5))


@pytest.mark.parametrize("way", ["restore", "file", "pickle", "deepcopy"])
def test_edits_are_kept_and_the_future_is_the_same(way, tmp_path):
    world, tiles = spawned([" " * 40, "#" * 40, "#" * 40], tint="red", blend="add")
    world.spawn_many([(x, 4) for x in range(12, 22)], ep.RigidBody(), ep.Collider(ep.Circle(0.3)))
    play_on(world, 1)
    tiles[3, 1] = "/"
    tiles.flip((3, 1), x=True)
    snapshot = world.snapshot()
    world.save(tmp_path / "map.save")
    others = {
        "restore": lambda: world,
        "file": lambda: ep.World.load(tmp_path / "map.save"),
        "pickle": lambda: pickle.loads(pickle.dumps(world)),
        "deepcopy": lambda: copy.deepcopy(world),
    }
    other, future = others[way](), play_on(world, 2)
    tiles.entity.despawn()
    world.restore(snapshot)
    assert play_on(other, 2) == future
    assert height_at(other, 3.25) == approx(1.75)
    assert other.query(ep.TileMap)[0][1].tint == (1, 0, 0, 1)


def test_colliders_come_and_go_and_move_with_the_map():
    world, tiles = spawned(["#" * 40])
    entity, twin = tiles.entity, copy.copy(tiles)
    world.shift((0, 3))
    entity[ep.Transform].position += (0, 2)
    world.step()
    assert height_at(world, 35) == approx(6)
    twin[35, 0] = "_"
    entity.add(twin)
    assert (height_at(world, 35.5), tiles[35, 0]) == (approx(5.5), "#")
    entity.remove(ep.TileMap)
    assert world.entities == [entity]
    entity.add(tiles)
    world.query("terrain")[0][0].despawn()
    tiles[0, 0] = "_"
    assert height_at(world, 5) == approx(6)
    entity.despawn()
    assert world.entities == []


def test_a_listener_can_break_the_tile_that_was_hit():
    world, tiles = spawned(["###", "###", "iii"])
    ball = world.spawn(ep.Transform((1.5, 5)), ep.RigidBody(), ep.Collider(ep.Circle(0.3)))

    @world.on_begin(ball, "terrain")
    def dig(ball, ground, contact):
        if "ice" not in ground:
            tiles[tiles.cell_at(contact.points[0] + contact.normal * 0.5)] = None

    world.step(180)
    assert ball[ep.Transform].position == approx((1.5, 1.3), abs=0.01)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda t: ep.TileMap(["#?"], TILES), r"'\?' at column 1, row 0 has no tile"),
        (lambda t: ep.TileMap([[1]], TILES), "whole numbers, so a key cannot be '#'"),
        (lambda t: ep.TileMap([[1], [1, 1]], {}), "one length"),
        (lambda t: ep.TileMap([[0.5]], {}), "must be whole"),
        (lambda t: ep.TileMap("", {}), "needs a row and a column"),
        (lambda t: ep.TileMap(["#"], {"#": "wall"}), "map each key to a Tile"),
        (lambda t: ep.TileMap(["#"], TILES, 0), "size must be positive"),
        (lambda t: ep.TileMap(np.broadcast_to(0, (9000, 9000)), {}), "at most 16,777,216"),
        (lambda t: ep.Tile(cost=0), "cost must be positive"),
        (lambda t: ep.Tile(shape=[(0, 0)]), "Expected a shape"),
        (lambda t: t[2, 0], r"\(2, 0\) is outside"),
        (lambda t: t[0.5, 0], "cell_at"),
        (lambda t: t[::2, 0], "no step"),
        (lambda t: t.__setitem__((0, 0), "?"), "has no tile"),
        (lambda t: t.__setitem__((slice(0, 2), 0), ["###"]), "3 by 1 keys do not fit"),
        (lambda t: setattr(t, "blend", "multiplied"), "Did you mean 'multiply'"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(act, message):
    _, tiles = spawned(["#."])
    with pytest.raises(ep.EcsphysError, match=message):
        act(tiles)
    assert tiles[:, :].tolist() == [["#", "."]]
