import math

import PIL.Image
import pytest
from pytest import approx

import ecsphys as ep

SOLID = '<properties><property name="solid" type="bool" value="true"/></properties>'
GROUND = f'<layer>{SOLID}<data encoding="csv">0,0,0,1,1,1</data></layer>'


def shapes(item, **options):
    return [fixture.shape for fixture in item.collider(**options).fixtures]


def test_frictionless_box_slides_over_tiles_without_a_bump(folder):
    cells = ",".join(["1"] * 40)
    level = folder.tmx(f'<layer>{SOLID}<data encoding="csv">{cells}</data></layer>', size=(40, 1))
    world = ep.World()
    level.spawn(world)
    body = ep.RigidBody(velocity=(5, 0))
    box = world.spawn(ep.Transform((1, 1.5)), body, ep.Collider(ep.Box(1, 1), friction=0))
    world.step(300)
    assert box[ep.Transform].position == approx((26, 1.5), abs=0.01)


def test_body_rises_through_one_way_tiles_and_lands_on_them(folder):
    world = ep.World(gravity=(0, -10))
    folder.tmx(GROUND.replace("solid", "one_way")).spawn(world)
    body = ep.RigidBody(velocity=(0, 8))
    ball = world.spawn(ep.Transform((1.5, 0)), body, ep.Collider(ep.Circle(0.25)))
    world.step(150)
    assert ball[ep.Transform].position.y == approx(1.25, abs=0.01)


def test_class_of_a_tile_is_a_tag_for_handlers(folder):
    world, burnt = ep.World(), []
    folder.tmx(GROUND, tiles='<tile id="0" type="lava"/>').spawn(world)
    ball = world.spawn(ep.Transform((1.5, 2)), ep.RigidBody(), ep.Collider(ep.Circle(0.25)))
    world.on_begin(ep.RigidBody, "lava")(lambda thing, *_: burnt.append(thing))
    world.step(60)
    assert burnt == [ball]


def test_prefabs_make_entities_and_take_their_objects_out_of_the_terrain(folder):
    level = folder.tmx(
        f"<objectgroup>{SOLID}"
        '<object id="7" name="a" type="crate" x="16" width="16" height="16" rotation="90"/>'
        '<object type="statue" width="16" height="16"/><object type="note"/></objectgroup>'
    )
    prefabs = {"crate": lambda item: [item.collider(), "wood"], "statue": lambda item: None}
    terrain, crate = level.spawn(ep.World(), prefabs)
    assert (set(terrain.tags), set(crate.tags)) == ({"terrain", "statue"}, {"crate", "wood"})
    assert crate[ep.tiled.Placed] == ep.tiled.Placed(7, "a")
    assert crate[ep.Transform].position == approx((0.5, 1.5))
    assert crate[ep.Transform].angle == approx(-math.pi / 2)


@pytest.mark.parametrize(
    "prefab", [lambda item: item.collider(), lambda item: [ep.Transform((0, 0))] * 2]
)
def test_failing_prefab_leaves_the_world_as_it_was(folder, prefab):
    level, world = folder.tmx(GROUND + '<objectgroup><object type="x"/></objectgroup>'), ep.World()
    with pytest.raises(ep.EcsphysError):
        level.spawn(world, {"x": prefab})
    assert list(world.entities) == []


def test_prefab_must_be_a_function(folder):
    with pytest.raises(TypeError, match="map each class to a function"):
        folder.tmx().spawn(ep.World(), {"coin": [ep.RigidBody()]})


def test_each_kind_of_object_has_its_true_shape(folder):
    box, disc, oval, pill, ell, line = folder.objects(
        '<object width="32" height="16"/><object width="16" height="16"><ellipse/></object>'
        '<object width="32" height="16"><ellipse/></object>'
        '<object width="16" height="48"><capsule/></object>'
        '<object><polygon points="0,0 32,0 32,16 16,16 16,32 0,32"/></object>'
        '<object><polyline points="0,0 16,16"/></object>'
    )
    assert shapes(box) + shapes(disc) == [ep.Box(2, 1), ep.Circle(0.5)]
    assert shapes(oval) + shapes(pill) == [ep.Ellipse(2, 1), ep.Capsule((0, -1), (0, 1), 0.5)]
    assert sum(piece.area for piece in shapes(ell)) == approx(3)
    assert shapes(line) == [ep.Chain([(0, 0), (1, -1)])]


def test_tile_object_has_its_tile_shapes_scaled_and_flipped(folder):
    tiles = (
        '<tile id="0"><objectgroup><object width="8" height="8"><ellipse/></object>'
        '<object x="8" y="12" width="8" height="4"/></objectgroup></tile>'
    )
    (item,) = folder.objects(f'<object gid="{1 | 2**31}" width="32" height="32"/>', tiles=tiles)
    disc, box = shapes(item)
    assert (disc.radius, disc.offset) == (0.5, (0.5, 0.5))
    assert box.bounds() == ((-1, -1), (0, -0.5))


def test_tile_object_can_be_traced(folder):
    sheet = PIL.Image.new("RGBA", (64, 32))
    sheet.paste("red", (20, 8, 28, 16))
    sheet.save(folder.path / "sheet.png")
    (item,) = folder.objects('<object gid="2"/>')
    assert shapes(item) == [ep.Box(1, 1)]
    assert shapes(item, trace=True)[0].bounds() == ((-0.25, -0.5), (0.25, 0))


def test_properties_override_the_prefab(folder):
    own = '<properties><property name="friction" value="1.00"/></properties>'
    (item,) = folder.objects(f'<object width="8" height="8">{own}</object>')
    (fixture,) = item.collider(friction=0.1, density=3).fixtures
    assert (fixture.friction, fixture.density) == (1, 3)
