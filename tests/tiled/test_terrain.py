import itertools
import math

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

import ecsphys as ep
from ecsphys.cli import main
from ecsphys.tiled.terrain import build_terrain

X, Y, DIAGONAL = 2**31, 2**30, 2**29


def properties(**values):
    entries = (f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{''.join(entries)}</properties>"


def layer(*cells, name="ground", attributes="", **values):
    data = f'<data encoding="csv">{",".join(map(str, cells))}</data>'
    return f'<layer name="{name}" {attributes}>{properties(**values)}{data}</layer>'


def tile(id, shape="", kind="", **values):
    shapes = f"<objectgroup>{shape}</objectgroup>"
    return f'<tile id="{id}" type="{kind}">{properties(**values)}{shapes}</tile>'


SLOPE = tile(1, '<object><polygon points="0.2,16.1 15.8,-0.3 16,16"/></object>')


def corners(level, **options):
    return [
        set(shape.outline()) for part in build_terrain(level, **options) for shape in part.shapes
    ]


def test_blocks_merge_into_one_loop_across_layers(folder):
    level = folder.tmx(layer(1, 0, 0, 0, 0, 0, solid=True) + layer(0, 0, 0, 1, 3, 4, solid=True))
    ((chain,),) = (part.shapes for part in build_terrain(level))
    assert chain.loop
    assert set(chain.points) == {(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)}


def test_roughly_drawn_slopes_join_into_one_straight_edge(folder):
    level = folder.tmx(layer(0, 2, 1, 2, 1, 1, solid=True), tiles=SLOPE)
    assert corners(level) == [{(0, 0), (3, 0), (3, 2), (2, 2)}]


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from([0, 1, 1, 2, 2 | X, 2 | Y]), min_size=30, max_size=30))
def test_loops_enclose_exactly_the_solid_tiles(folder, cells):
    level = folder.tmx(layer(*cells, solid=True), size=(6, 5), tiles=SLOPE)
    loops = [shapely.Polygon(s.points) for part in build_terrain(level) for s in part.shapes]
    area = sum(loop.area if loop.exterior.is_ccw else -loop.area for loop in loops)
    assert area == approx(sum({0: 0, 1: 1}.get(cell, 0.5) for cell in cells))
    for index, cell in enumerate(cells):
        probe = shapely.Point(index % 6 + 0.9, 4 - index // 6 + 0.5)
        assert sum(loop.contains(probe) for loop in loops) % 2 == (cell in (1, 2, 2 | Y))


@pytest.mark.parametrize(("x", "y", "diagonal"), list(itertools.product([0, 1], repeat=3)))
def test_traced_tile_flips_as_its_picture_does(folder, x, y, diagonal):
    picture = PIL.Image.new("RGBA", (16, 16))
    picture.paste("red", (0, 0, 8, 4))
    PIL.ImageOps.expand(picture, (0, 0, 48, 16)).save(folder.path / "sheet.png")
    pixels = np.array(picture)[..., 3]
    rows, columns = np.nonzero((pixels.T if diagonal else pixels)[:: 1 - 2 * y, :: 1 - 2 * x])
    gid = 1 | X * x | Y * y | DIAGONAL * diagonal
    (points,) = corners(folder.tmx(layer(gid, trace=True), size=(1, 1)))
    across, down = (columns.min(), columns.max() + 1), (rows.min(), rows.max() + 1)
    assert points == {(a / 16, 1 - d / 16) for a in across for d in down}


def test_traced_staircase_becomes_a_slope_with_no_lip(folder):
    sheet = np.zeros((32, 64, 4), np.uint8)
    sheet[:16, :16] = 255
    sheet[:16, 16:32, 3] = 255 * np.tri(16, dtype=np.uint8)[:, ::-1]
    PIL.Image.fromarray(sheet).save(folder.path / "sheet.png")
    assert corners(folder.tmx(layer(0, 2, 1, 2, 1, 1, trace=True))) == [
        {(0, 0), (3, 0), (3, 2), (2, 2)}
    ]


def test_missing_image_matters_only_when_traced(folder):
    assert corners(folder.tmx(layer(1, solid=True), size=(1, 1)))
    with pytest.raises(FileNotFoundError, match=r"layer 'ground'.*sheet\.png does not exist"):
        corners(folder.tmx(layer(1, trace=True), size=(1, 1)))


@pytest.mark.parametrize(
    ("body", "tiles", "solid", "collides"),
    [
        (layer(1), "", None, False),
        (layer(1), "", ["ground"], True),
        (layer(1), tile(0, solid=True), None, True),
        (layer(2), SLOPE, None, True),
        (layer(2), SLOPE, [], False),
        (layer(2, solid=False), SLOPE, None, False),
        (layer(1, solid=True), tile(0, solid=False), None, False),
        (layer(2, attributes='parallaxx="0.5"'), SLOPE, None, False),
        (layer(1, attributes='visible="0"', solid=True), "", None, True),
        (f"<group>{properties(solid=True)}{layer(1)}</group>", "", None, True),
        (f'<group name="walls">{layer(1)}</group>', "", ["walls"], True),
    ],
    ids=lambda value: "",
)
def test_properties_shapes_and_names_decide_what_is_solid(folder, body, tiles, solid, collides):
    assert bool(corners(folder.tmx(body, size=(1, 1), tiles=tiles), solid=solid)) == collides


def test_misspelt_solid_layer_is_refused(folder):
    with pytest.raises(KeyError, match="Did you mean 'ground'"):
        corners(folder.tmx(layer(1), size=(1, 1)), solid=["grund"])


def test_one_way_tiles_keep_only_their_tops(folder):
    (part,) = build_terrain(folder.tmx(layer(0, 0, 0, 2, 1, 1, one_way=True), tiles=SLOPE))
    (chain,) = part.shapes
    assert (part.surface.one_way, chain.loop) == (True, False)
    assert chain.points == ((3, 1), (1, 1), (0, 0))


@pytest.mark.parametrize("editable", [[], ["ground"]])
def test_a_jump_lands_on_the_second_of_four_stacked_one_way_tiles(folder, editable):
    world = ep.World(gravity=(0, -10))
    folder.tmx(layer(1, 1, 1, 1, one_way=True), size=(1, 4)).spawn(world, editable=editable)
    body = ep.RigidBody(velocity=(0, math.sqrt(2 * 10 * 2.5)))
    box = world.spawn(ep.Transform((0.5, 0.25)), body, ep.Collider(ep.Box(0.5, 0.5)))
    world.step(120)
    assert box[ep.Transform].position.y == approx(2.25, abs=0.01)


def test_a_round_tile_is_one_shape_and_takes_no_part_in_merging(folder):
    cells = np.random.default_rng(0).choice([0, 0, 0, 1, 1, 2], 40 * 40)
    tiles = tile(1, '<object width="16" height="16"><ellipse/></object>')
    (part,) = build_terrain(folder.tmx(layer(*cells, solid=True), size=(40, 40), tiles=tiles))
    discs = [shape for shape in part.shapes if isinstance(shape, ep.Circle)]
    rows, columns = np.divmod(np.flatnonzero(cells == 2), 40)
    assert [disc.offset for disc in discs] == list(zip(columns + 0.5, 39.5 - rows, strict=True))
    assert all(x % 1 == y % 1 == 0 for s in part.shapes if s not in discs for x, y in s.points)


@pytest.mark.parametrize("editable", [[], ["ground"]])
@pytest.mark.parametrize("form", ["", "<ellipse/>", "<capsule/>"])
def test_a_drawn_shape_flips_as_its_picture_does(folder, form, editable):
    flips = list(itertools.product([0, 1], repeat=3))
    gids = [1 | X * x | Y * y | DIAGONAL * diagonal for x, y, diagonal in flips]
    tiles = tile(0, f'<object x="1" y="2" width="8" height="4">{form}</object>')
    world = ep.World()
    folder.tmx(layer(*gids), size=(8, 1), tiles=tiles).spawn(world, editable=editable)
    boxes = sorted(
        np.ravel(fixture.shape.bounds(transform)).tolist()
        for _, transform, collider in world.query(ep.Transform, ep.Collider)
        for fixture in collider.fixtures
    )
    for column, ((x, y, diagonal), box) in enumerate(zip(flips, boxes, strict=True)):
        across, down = np.array([(2, 6), (1, 9)] if diagonal else [(1, 9), (2, 6)]) / 16
        xs, ys = sorted(column + abs(x - across)), sorted(1 - abs(y - down))
        assert box == approx([xs[0], ys[0], xs[1], ys[1]], abs=0.006)


def test_an_editable_layer_takes_any_tile_of_the_map(folder):
    tiles = SLOPE + tile(2, kind="lava", sensor=True, cost=9) + tile(3, solid=False)
    body = layer(0, 0, 0, 1, 1, 1, solid=True, attributes='offsetx="32"')
    world = ep.World()
    folder.tmx(body, tiles=tiles).spawn(world, editable="ground")
    ((_, ground),) = world.query(ep.TileMap, "ground")
    assert ground[:, :].tolist() == [[0, 0, 0], [1, 1, 1]]
    ground[0:3, 0] = [[2, 3, 4]]
    ground[2, 1] = 0
    hits = [world.raycast((x, 5), (x, -5)) for x in (2.25, 3.5, 4.5)]
    assert [hit and hit.point.y for hit in hits] == [approx(1.25), approx(1), None]
    assert (world.count("lava"), ground.tiles[3].cost) == (1, 9)


def test_an_editable_layer_of_an_infinite_map_reaches_its_farthest_tiles(folder):
    chunk = '<chunk x="-4" y="-2" width="1" height="1">1</chunk>'
    body = (
        f'<layer name="ground"><data encoding="csv">{chunk}</data></layer><objectgroup name="o"/>'
    )
    level, world = folder.tmx(body, attributes='infinite="1"'), ep.World()
    (entity,) = level.spawn(world, editable=["ground"])
    ground = entity[ep.TileMap]
    assert list(map(ground.center, ground.find(1))) == [tuple(level.layers[0].centers[0])]
    with pytest.raises(ValueError, match="Only tile layers"):
        level.spawn(world, editable=["o"])


def test_surfaces_stay_apart_and_sensors_are_filled(folder):
    tiles = tile(1, kind="ice", friction=0.05) + tile(2, kind="lava", sensor=True)
    plain, ice, lava = sorted(
        build_terrain(folder.tmx(layer(3, 3, 3, 1, 2, 2, solid=True), tiles=tiles)),
        key=lambda part: part.surface.kind,
    )
    assert (plain.surface.friction, ice.surface.friction) == (0.6, 0.05)
    assert [shape.area for shape in lava.shapes] == [3]


def test_solid_objects_merge_with_the_tiles(folder):
    objects = (
        f'<objectgroup>{properties(solid=True)}<object x="16" y="16" width="32" height="16"/>'
        '<object><point/></object><object><polyline points="0,0 16,4"/></object></objectgroup>'
    )
    assert corners(folder.tmx(layer(0, 0, 0, 1, 0, 0, solid=True) + objects)) == [
        {(0, 2), (1, 1.75)},
        {(0, 0), (3, 0), (3, 1), (0, 1)},
    ]


def test_round_tile_shape_keeps_its_area(folder):
    tiles = tile(0, '<object x="4" y="4" width="8" height="8"><ellipse/></object>')
    (part,) = build_terrain(folder.tmx(layer(1), size=(1, 1), tiles=tiles))
    assert part.shapes[0].area == approx(math.pi / 16)


def test_crossed_tile_shape_names_its_tile(folder):
    tiles = tile(0, '<object><polygon points="0,0 16,16 16,0 0,16"/></object>')
    with pytest.raises(ep.tiled.MapError, match="tile 0 of 'sheet': The polygon crosses itself"):
        build_terrain(folder.tmx(layer(1), size=(1, 1), tiles=tiles))


def test_command_summarises_a_map(folder, capsys):
    objects = '<objectgroup name="things"><object type="coin"/><object type="coin"/></objectgroup>'
    path = folder.write("a.tmx", folder.xml(layer(0, 0, 0, 1, 1, 1) + objects))
    assert main(["map", str(path), "--solid", "ground"]) == 0
    output = capsys.readouterr().out
    for line in ("3 x 2 tiles", "ground: 3 tiles", "missing sheet.png", "coin: 2", "1 chain of 4"):
        assert line in output


def test_command_reports_a_missing_map(folder, capsys):
    assert main(["map", str(folder.path / "gone.tmx")]) == 2
    assert "gone.tmx does not exist" in capsys.readouterr().err
