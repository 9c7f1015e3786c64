import base64
import gzip
import io
import math
import struct
import sys
import unicodedata
import zlib

import PIL.Image
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys import tiled

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

X, Y, DIAGONAL = 2**31, 2**30, 2**29
GRID = [1, 0, 2 | X, 3 | Y, 4 | DIAGONAL, 8 | 2**28]
RAW = struct.pack("<6I", *GRID)
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def layer(data, encoding="csv", compression="", attributes=""):
    return (
        f'<layer name="ground" {attributes}>'
        f'<data encoding="{encoding}" compression="{compression}">\n {data}\n</data></layer>'
    )


def b64(raw):
    return base64.b64encode(raw).decode()


def assert_is_the_grid(ground):
    assert ground.cells.tolist() == [[0, 0], [2, 0], [0, 1], [1, 1], [2, 1]]
    assert ground.gids.tolist() == [1, 2, 3, 4, 8]
    assert ground.flips.tolist() == [0, tiled.FLIP_X, tiled.FLIP_Y, tiled.FLIP_DIAGONAL, 0]
    assert ground.centers.tolist() == [[0.5, 1.5], [2.5, 1.5], [0.5, 0.5], [1.5, 0.5], [2.5, 0.5]]


@pytest.mark.parametrize("compression", PACKERS)
def test_base64_reads_under_every_compression(folder, compression):
    data = b64(PACKERS[compression](RAW))
    assert_is_the_grid(folder.tmx(layer(data, "base64", compression)).layers[0])
    fields = {"type": "tilelayer", "encoding": "base64", "compression": compression, "data": data}
    assert_is_the_grid(folder.json(fields).layers[0])


def test_csv_elements_and_lists_read_alike(folder):
    assert_is_the_grid(folder.tmx(layer(",\r\n".join(map(str, GRID)))).layers[0])
    tiles = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GRID)
    assert_is_the_grid(folder.tmx(f"<layer><data>{tiles}</data></layer>").layers[0])
    assert_is_the_grid(folder.json({"type": "tilelayer", "data": GRID}).layers[0])
    signed = list(struct.unpack("<6i", RAW))
    assert_is_the_grid(folder.json({"type": "tilelayer", "data": signed}).layers[0])


def test_infinite_map_keeps_negative_and_far_chunks(folder):
    chunks = (
        '<chunk x="-2" y="-1" width="2" height="1">1,2</chunk>'
        '<chunk x="1000000" y="1000000" width="2" height="1">0,3</chunk>'
    )
    level = folder.tmx(layer(chunks) + layer(""), attributes='infinite="1"')
    assert level.layers[0].cells.tolist() == [[-2, -1], [-1, -1], [1000001, 1000000]]
    assert len(level.layers[1].gids) == 0
    assert level.bounds == ((-2, -999999), (1000002, 3))


def test_render_order_sorts_the_cells(folder):
    level = folder.tmx(layer("1,2,3,4,5,6"), attributes='renderorder="left-up"')
    assert level.layers[0].gids.tolist() == [6, 5, 4, 3, 2, 1]


def test_scale_can_be_chosen(folder):
    level = ep.load_map(folder.write("a.tmx", folder.xml(layer("1,0,0,0,0,0"))), 32)
    assert level.bounds == ((0, 0), (1.5, 1))
    assert level.layers[0].centers.tolist() == [[0.25, 0.75]]


def tall_tileset(attributes="", inner=""):
    return (
        f'<tileset firstgid="1" name="t" tilewidth="16" tileheight="48" {attributes}>{inner}'
        '<image source="t.png" width="16" height="48"/></tileset>'
    )


def test_oversize_tile_stands_on_its_cell_and_takes_the_tileset_offset(folder):
    tileset = tall_tileset(inner='<tileoffset x="4" y="8"/>')
    ground = folder.tmx(layer(f"0,0,0,1,{1 | DIAGONAL},0"), tileset=tileset).layers[0]
    assert ground.sizes.tolist() == [[1, 3], [3, 1]]
    assert ground.centers.tolist() == [[0.75, 1], [2.75, 0]]


def test_tile_is_fitted_to_the_grid_on_request(folder):
    tileset = tall_tileset('tilerendersize="grid" fillmode="preserve-aspect-fit"')
    ground = folder.tmx(layer("0,0,0,1,0,0"), tileset=tileset).layers[0]
    assert ground.sizes[0] == approx([1 / 3, 1])
    assert ground.centers.tolist() == [[0.5, 0.5]]


def test_groups_fold_into_their_layers(folder):
    inner = layer("1,0,0,0,0,0", attributes='offsetx="16" opacity="0.5" tintcolor="#ff8000"')
    level = folder.tmx(
        '<group name="outer" offsety="16" parallaxx="0.5" visible="0" tintcolor="#8000ffff">'
        f'<group name="inner" opacity="0.5" parallaxx="0.5">{inner}</group></group>'
    )
    (ground,) = level.layers
    assert (ground.opacity, ground.visible, ground.parallax) == (0.25, False, (0.25, 1))
    assert ground.tint == (0, 128, 0, 128)
    assert ground.centers.tolist() == [[1.5, 0.5]]
    assert ground.group.group is level.layer("outer")


def test_image_layer_hangs_from_its_top_left_corner(folder):
    image = '<image source="sky.png"/>'
    new, old, blank = folder.tmx(
        f'<imagelayer offsetx="16" offsety="8" repeatx="1">{image}</imagelayer>'
        f'<imagelayer x="16" y="8">{image}</imagelayer><imagelayer/>'
    ).layers
    assert new.offset == old.offset == (1, 1.5)
    assert (new.repeat_x, new.repeat_y, blank.image) == (True, False, None)
    assert new.image is old.image


def test_objects_have_their_centres_in_the_world(folder):
    box, turned, oval, pill, point, polygon, line, words = folder.objects(
        '<object x="16" y="0" width="32" height="16"/>'
        '<object x="16" y="0" width="32" height="16" rotation="90"/>'
        '<object width="16" height="32"><ellipse/></object>'
        '<object width="16" height="32"><capsule/></object>'
        '<object x="8" y="8"><point/></object>'
        '<object x="16" y="16" rotation="90"><polygon points="0,0 16,0 0,-16"/></object>'
        '<object><polyline points="0,0 32,16"/></object>'
        '<object width="32" height="16"><text bold="1" color="#ff0000">Hé</text></object>'
    )
    assert (box.shape, box.position, box.size) == ("rectangle", (2, 1.5), (2, 1))
    assert (turned.position, turned.angle) == (approx((0.5, 1)), approx(-math.pi / 2))
    assert (oval.shape, pill.shape, oval.position) == ("ellipse", "capsule", (0.5, 1))
    assert (point.shape, point.position) == ("point", (0.5, 1.5))
    assert list(polygon.world_points) == [approx(p) for p in [(1, 1), (1, 0), (2, 1)]]
    assert (line.shape, line.world_points) == ("polyline", ((0, 2), (2, 1)))
    assert (words.text.text, words.text.bold, words.text.color) == ("Hé", True, (255, 0, 0, 255))


def test_tile_object_inherits_size_class_and_properties(folder):
    tiles = (
        '<tile id="1" type="coin"><properties><property name="worth" type="int" value="1"/>'
        '<property name="metal" value="gold"/></properties></tile>'
    )
    own = '<properties><property name="worth" type="int" value="5"/></properties>'
    (coin,) = folder.objects(f'<object gid="{2 | X}" x="16" y="32">{own}</object>', tiles=tiles)
    assert (coin.kind, coin.position, coin.size) == ("coin", (1.5, 0.5), (1, 1))
    assert (coin.flip_x, coin.flip_y) == (True, False)
    assert coin.properties == {"worth": 5, "metal": "gold"}


@pytest.mark.parametrize(
    ("alignment", "centre"), [("topleft", (0.5, 0.5)), ("center", (0, 2)), ("bottom", (0, 3.5))]
)
def test_object_alignment_moves_tile_objects(folder, alignment, centre):
    tileset = tall_tileset(f'objectalignment="{alignment}"')
    assert folder.objects('<object gid="1"/>', tileset=tileset)[0].position == centre


def test_objects_are_drawn_from_the_top_down_and_all_get_ids(folder):
    level = folder.tmx(
        '<objectgroup><object name="low" y="20"/><object id="4" name="high" y="2"/></objectgroup>'
    )
    assert [(item.name, item.id) for item in level.objects] == [("high", 4), ("low", 5)]
    assert level.object(4) is level.object("high")
    with pytest.raises(KeyError, match="Did you mean 'high'"):
        level.object("hihg")


def test_template_brings_its_own_tileset_and_paths(folder):
    folder.write("art/t.tsx", tall_tileset())
    folder.write(
        "things/tree.tx",
        '<template><tileset firstgid="1" source="../art/t.tsx"/>'
        '<object name="oak" type="tree" gid="1" width="16" height="48"><properties>'
        '<property name="sound" type="file" value="creak.wav"/>'
        '<property name="life" type="class"><properties><property name="age" type="int" value="9"/>'
        '<property name="sap" type="int" value="2"/></properties></property>'
        "</properties></object></template>",
    )
    plain, changed = folder.objects(
        '<object template="things/tree.tx" y="32"/>'
        '<object template="things\\tree.tx" name="elm" gid="2"><properties>'
        '<property name="life" type="class"><properties><property name="age" type="int" value="1"/>'
        "</properties></property></properties></object>"
    )
    assert (plain.name, plain.kind, plain.position) == ("oak", "tree", (0.5, 1.5))
    assert plain.tile.image.path == folder.path / "art/t.png"
    assert plain.properties["sound"] == folder.path / "things/creak.wav"
    assert (changed.name, changed.tile.tileset.name, changed.tile.id) == ("elm", "sheet", 1)
    assert changed.properties["life"] == {"age": 1, "sap": 2}
    assert plain.properties["life"] == {"age": 9, "sap": 2}


def test_properties_of_every_type_read_alike_in_both_formats(folder):
    xml = folder.tmx(
        '<properties><property name="text">two\nlines</property>'
        '<property name="int" type="int" value="-3"/><property name="f" type="float" value="2"/>'
        '<property name="on" type="bool" value="true"/><property name="no" type="color" value=""/>'
        '<property name="color" type="color" value="#80102030"/>'
        '<property name="door" type="object" value="7"/>'
        '<property name="loot" type="class"><properties><property name="odds" type="list">'
        '<item type="float" value="0.5"/></property></properties></property>'
        '<property name="bag" type="list"><item value="key"/><item type="list">'
        '<item type="int" value="1"/></item></property></properties>'
    )
    bag = [{"value": "key"}, {"type": "list", "value": [{"type": "int", "value": 1}]}]
    entries = [
        ("text", "string", "two\nlines"),
        ("int", "int", -3),
        ("f", "float", 2),
        ("on", "bool", True),
        ("no", "color", ""),
        ("color", "color", "#80102030"),
        ("door", "object", 7),
        ("loot", "class", {"odds": [{"type": "float", "value": 0.5}]}),
        ("bag", "list", bag),
    ]
    json = folder.json(properties=[{"name": n, "type": t, "value": v} for n, t, v in entries])
    expected = {"text": "two\nlines", "int": -3, "f": 2.0, "on": True, "no": None, "door": 7}
    expected |= {"color": (16, 32, 48, 128), "loot": {"odds": [0.5]}, "bag": ["key", [1]]}
    assert xml.properties == json.properties == expected
    assert type(json.properties["f"]) is float


def test_json_from_before_tiled_1_2(folder):
    level = folder.json(
        properties={"lives": "3"},
        propertytypes={"lives": "int"},
        tileset={"tiles": {"2": {"type": "spike"}}, "tileproperties": {"5": {"solid": True}}},
    )
    assert level.properties == {"lives": 3}
    assert (level.tile(3).kind, level.tile(6).properties) == ("spike", {"solid": True})


def test_old_tileset_finds_its_columns_from_the_image_only_when_asked(folder):
    tileset = (
        '<tileset firstgid="1" tilewidth="16" tileheight="16" margin="1" spacing="2">'
        '<image source="old.png" trans="ff00ff"/></tileset>'
    )
    text = '<!DOCTYPE map SYSTEM "map.dtd">' + folder.xml(layer("5,0,0,0,0,0"), tileset=tileset)
    tile = ep.load_map(folder.write("old.tmx", text)).tile(5)
    with pytest.raises(FileNotFoundError, match=r"old\.png does not exist"):
        tile.image.load()
    PIL.Image.new("RGB", (54, 36), (255, 0, 255)).save(folder.path / "old.png")
    assert tile.region == (19, 19, 16, 16)
    assert tile.image.load().getpixel((0, 0))[3] == 0


def test_collection_has_gaps_regions_embedded_images_and_animations(folder):
    png = io.BytesIO()
    PIL.Image.new("RGB", (8, 4), "red").save(png, "png")
    level = folder.tmx(
        tileset='<tileset firstgid="1" tilewidth="32" tileheight="32">'
        '<tile id="0" x="4" y="2" width="8" height="16">'
        '<image source="a.png" width="32" height="32"/><animation>'
        '<frame tileid="9" duration="250"/></animation></tile>'
        f'<tile id="9"><image><data encoding="base64">{b64(png.getvalue())}</data></image></tile>'
        "</tileset>"
    )
    assert (level.tile(1).region, level.tile(1).size) == ((4, 2, 8, 16), (0.5, 1))
    assert level.tile(1).animation == ((level.tile(10), 0.25),)
    assert level.tile(10).size == (0.5, 0.25)
    assert level.tile(10).image.load().getpixel((0, 0)) == (255, 0, 0, 255)
    assert 5 not in level.tilesets[1]


def test_collision_shapes_are_relative_to_the_tile_centre(folder):
    tiles = '<tile id="0"><objectgroup><object y="8" width="16" height="8"/></objectgroup></tile>'
    (shape,) = folder.tmx(tiles=tiles).tile(1).shapes
    assert (shape.position, shape.size) == ((0, -0.25), (1, 0.5))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks_and_loosely_spelt_paths_just_work(folder, encoding):
    folder.write("Schöne Kacheln/Wald.tsx", tall_tileset().encode(encoding))
    source = unicodedata.normalize("NFD", "schöne kacheln\\WALD.tsx")
    text = '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n' + folder.xml(
        tileset=f'<tileset firstgid="1" source="{source}"/>'
    )
    assert ep.load_map(folder.write("地図.tmx", text.encode(encoding))).tile(1).size == (1, 3)


def test_tile_that_its_tileset_lost_warns_and_is_left_empty(folder):
    with pytest.warns(ep.EcsphysWarning, match="'ground' uses tile 98 of the tileset 'sheet'"):
        assert folder.tmx(layer("1,99,2,0,0,0")).layers[0].gids.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("", {"attributes": 'orientation="isometric"'}, "isometric; only orthogonal"),
        ("", {"size": (10**6, 10**6)}, "1000000 by 1000000 tiles; the limit"),
        ("", {"size": (-1, 2)}, "width must be at least 0"),
        ("", {"size": ("nan", 2)}, "width is 'nan'"),
        ("", {"tileset": '<tileset source="gone.tsx"/>'}, "gone.tsx does not exist"),
        ("", {"tileset": '<tileset source="."/>'}, "is not a file"),
        ("", {"tileset": '<tileset source="level.tmx"/>'}, "a 'map' file, not a Tiled tileset"),
        (layer("1", attributes='width="99999" height="99999"'), {}, "pass the limit"),
        (layer("1,2"), {}, "level.tmx: layer 'ground': The data holds 2 tiles, but .* 6"),
        (layer("1,2,x,4,5,6"), {}, "whole numbers.*'x'"),
        (layer("1,2,3.5,4,5,6"), {}, "'3.5' is not a tile number"),
        (layer("1,0,0,0,0,0"), {"tileset": ""}, "belongs to no tileset"),
        (layer("!!", "base64"), {}, "not valid base64"),
        (layer("", "morse"), {}, "Unknown encoding 'morse'"),
        (layer(b64(RAW), "base64", "lzma"), {}, "Unknown compression 'lzma'"),
        (layer(b64(RAW), "base64", "zstd"), {}, "corrupt"),
        (layer(b64(zlib.compress(RAW)[:-3]), "base64", "zlib"), {}, "cut short"),
        ('<objectgroup><object id="3" x="1,5"/></objectgroup>', {}, "object 3: x must be a num"),
        ('<imagelayer tintcolor="red"/>', {}, "tintcolor must be a colour"),
        ("<group>" * 500 + "</group>" * 500, {}, "nested more than"),
        ("<layer>", {}, "XML is malformed.*line 1"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_broken_map_gets_an_error_that_names_the_cause(folder, body, options, message):
    with pytest.raises(tiled.MapError, match=message):
        folder.tmx(body, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG", "starts with"),
        (b"{nope", "JSON is malformed"),
        (b'{"a": "\xe9"}', "Line 1 is not UTF-8"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b'{"width": 1}', "'height' is missing"),
        (b'<!DOCTYPE map [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><map>&b;</map>', "entity 'a'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_file_that_is_no_map_is_refused(folder, content, message):
    with pytest.raises(tiled.MapError, match=message):
        ep.load_map(folder.write("level.tmx", content))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_data_is_not_unpacked_beyond_the_size_of_its_layer(folder, compression):
    data = b64(PACKERS[compression](bytes(2**22)))
    with pytest.raises(tiled.MapError, match="more than the layer's 6 tiles"):
        folder.tmx(layer(data, "base64", compression))


def test_templates_may_not_form_a_cycle(folder):
    folder.write("a.tx", '<template><object template="b.tx"/></template>')
    folder.write("b.tx", '<template><object template="a.tx"/></template>')
    with pytest.raises(tiled.MapError, match=r"a\.tx refers to itself"):
        folder.objects('<object template="a.tx"/>')


def test_a_sheet_that_gained_columns_is_cut_anew_with_a_warning(folder):
    PIL.Image.new("RGBA", (96, 32)).save(folder.path / "sheet.png")
    with pytest.warns(ep.EcsphysWarning, match="6 columns of tiles, not 4"):
        level = folder.tmx()
    assert (level.tilesets[1].count, level.tile(5).region) == (12, (64, 0, 16, 16))
