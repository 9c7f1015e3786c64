"""Expected values come from the falloff that the docs give, and from casting rays."""

import math

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Light, Transform

# The place in the world of each pixel's centre, from the bottom left.
X, Y = np.meshgrid(*[(np.arange(200) + 0.5) / 20 - 5] * 2)


@pytest.fixture
def light(play):
    """Darkens a white scene, and gives a function that measures the light at each pixel."""
    play.scene.background, play.scene.ambient = "white", "black"
    return lambda channel=0: np.asarray(play.screenshot())[::-1, :, channel] / 255


def falloff(x, y, radius):
    square = ((X - x) ** 2 + (Y - y) ** 2) / radius**2
    return np.maximum(1 - square, 0) ** 2 / (1 + 2 * square)


def at(picture, x, y):
    return picture[int((y + 5) * 20), int((x + 5) * 20)]


def caster(world, shape, position=(2, 0), *more, angle=0, **material):
    collider = ep.Collider(shape, **material)
    return world.spawn(Transform(position, angle), collider, ep.Style(visible=False), *more)


@pytest.mark.parametrize("shadows", ["all", "none"])
def test_lights_add_to_the_ambient_by_their_falloff(play, light, shadows):
    play.scene.ambient = (0.1, 0.2, 0)
    play.world.spawn(Transform((1, 1)), Light((1, 0, 0), 4, intensity=0.5, shadows=shadows))
    play.world.spawn(Transform((-6, 0)), Light((0.4, 0.8, 0), 7, shadows=shadows))
    near, far = falloff(1, 1, 4), falloff(-6, 0, 7)
    assert abs(light(0) - (0.1 + 0.5 * near + 0.4 * far)).max() < 0.01
    assert abs(light(1) - (0.2 + 0.8 * far)).max() < 0.01


SHAPES = [
    ep.Box(1, 2),
    ep.Circle(0.7),
    ep.Capsule((-0.5, 0), (0.5, 0), 0.3),
    ep.Segment((0, -1), (0, 1)),
    ep.Ellipse(2, 1),
    ep.Slice(1, 2),
    ep.RegularPolygon(5, 0.8),
]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: type(shape).__name__)
def test_a_point_is_dark_just_where_a_ray_from_the_light_is_stopped(play, light, shape):
    chance, world = np.random.default_rng(len(repr(shape))), play.world
    source = chance.uniform(-1, 1, 2)
    world.spawn(Transform(source), Light(radius=100, softness=0, depth=0))
    for turn in chance.uniform(0, 1, 4) + np.arange(4) * math.pi / 2:
        caster(world, shape, source + ep.Vec2(2.2, 0).rotated(turn), angle=chance.uniform(0, 6))
    picture, seen = light(), set()
    for point in chance.uniform(-4.9, 4.9, (250, 2)):
        around = point + np.array([(0.25, 0), (-0.25, 0), (0, 0.25), (0, -0.25), (0, 0)])
        stopped = {world.raycast(source, end) is not None for end in around}
        if len(stopped) == 1:
            seen |= stopped
            assert at(picture, *point) == pytest.approx(1 - stopped.pop(), abs=0.06), point
    assert seen == {False, True}


def test_the_penumbra_is_as_wide_as_the_source_seen_past_the_corner(play, light):
    play.world.spawn(Transform((-4, 0)), Light(radius=200, softness=0.5))
    caster(play.world, ep.Box(0.01, 8), (0, -4))
    picture = light()
    for x in (2, 4):
        half = 0.5 * x / 4
        assert at(picture, x, -half - 0.06) < 0.02 and at(picture, x, half + 0.06) > 0.97
        assert 0.05 < at(picture, x, -half / 2) < 0.3 and 0.7 < at(picture, x, half / 2) < 0.95


def test_light_fades_into_a_wall_and_does_not_leak_between_its_blocks(play, light):
    play.world.spawn(Transform((-3, 0.3)), Light(radius=200, depth=1))
    for y in range(-6, 7):
        caster(play.world, ep.Box(2, 1), (1, y))
    picture = light()
    assert at(picture, 0.1, 0.3) > 0.9 and 0.3 < at(picture, 0.5, 0.3) < 0.7
    assert picture[X > 1.2].max() < 0.02 and picture[X < -0.1].min() > 0.97


def test_a_chain_casts_a_shadow_from_either_side(play, light):
    lamp = play.world.spawn(Transform((0, 3)), Light(radius=200, depth=0.2))
    caster(play.world, ep.Chain([(-9, 0), (-1, 0.5), (1, 0), (9, 0)]), (0, 0))
    assert light()[Y < -0.5].max() < 0.02
    lamp[Transform].position = (0, -3)
    assert light()[Y > 1].max() < 0.02


def test_no_light_leaks_through_the_corners_of_a_tile_maps_walls(play, light):
    solid = np.random.default_rng(2).random((10, 10)) < 0.15
    solid[4:6, 4:6] = False
    play.world.spawn(Transform((-5, -5)), ep.TileMap(solid * 1, {1: ep.Tile(solid=True)}))
    play.world.spawn(Transform((0.3, 0.2)), Light(radius=200, softness=0, depth=3))
    picture, walls = light(), solid[::-1].repeat(20, 0).repeat(20, 1)
    # Rays from the light to each pixel, in small steps: how many metres of wall each crosses.
    shares = np.linspace(0, 1, 150)[:, None, None]
    xs, ys = 0.3 + (X - 0.3) * shares, 0.2 + (Y - 0.2) * shares
    crossed = walls[((ys + 5) * 20).astype(int), ((xs + 5) * 20).astype(int)].mean(axis=0)
    crossed *= np.hypot(X - 0.3, Y - 0.2)
    assert np.mean(picture[~walls & (crossed > 0.4)] < 0.05) > 0.99
    assert np.mean(picture[crossed == 0] > 0.9) > 0.97


def test_which_colliders_cast_shadows(play, light):
    world, box = play.world, ep.Box(0.5, 0.5)
    lamp = world.spawn(Transform(), Light(radius=200), ep.Collider(ep.Circle(0.1, offset=(0.5, 0))))
    caster(world, box, (2, 0), sensor=True)
    caster(world, box, (0, 2), ep.RigidBody())
    caster(world, box, (-2, 0), filter=ep.Filter(category=2))
    caster(world, box, (0, -2))

    def dark():
        picture = light()
        return [bool(at(picture, *p) < 0.5) for p in ((4, 0), (0, 4), (-4, 0), (0, -4))]

    assert dark() == [False, True, True, True]
    lamp[Light].shadows = "static"
    assert dark() == [False, False, True, True]
    lamp[Light].mask = ~2
    assert dark() == [False, False, False, True]
    lamp[Light].shadows = "none"
    assert dark() == [False] * 4


def test_a_torch_is_hidden_by_the_wall_that_holds_it_but_not_by_a_hero(play, light):
    holder = caster(play.world, ep.Box(1, 1), (0, 0))
    play.world.spawn(ep.Parent(holder, (1, 0)), Light(radius=200))
    assert at(light(), -3, 0) < 0.02
    holder.add(ep.RigidBody())
    assert at(light(), -3, 0) > 0.97
    holder[ep.RigidBody].kind = "static"
    assert at(light(), -3, 0) < 0.02


def test_a_spot_and_its_offset_turn_with_the_entity(play, light):
    spot = Light(radius=200, offset=(1, 0), direction=math.pi / 2, spread=1)
    play.world.spawn(Transform((0, 0), math.pi / 2), spot)
    picture, off_axis = light(), abs(np.arctan2(Y - 1, -X))
    assert picture[off_axis < 0.28].min() > 0.97 and picture[off_axis > 0.52].max() < 0.01


def test_lights_and_shadows_turn_with_the_camera_and_survive_any_distance(play, light):
    play.world.spawn(Transform((-1, 1)), Light(radius=6))
    caster(play.world, ep.Box(1, 1), (1, 0.5))
    upright = light()
    play.scene.camera.angle = math.pi / 2
    assert abs(light() - np.rot90(upright)).max() < 0.03
    play.scene.camera.angle = 0
    play.scene.shift((1e7, -1e7))
    assert abs(light() - upright).max() < 0.02


def test_what_is_not_lit(play, light, colors):
    scene, square = play.scene, [ep.Box(1, 1)]
    for x, options in enumerate(({}, {"layer": 1}, {"blend": "add"}, {"flash": 1})):
        play.world.spawn(Transform((x, 0)), ep.Style("white", shapes=square, **options))
    scene.layer(1).lit = False
    scene.hud(lambda canvas: canvas.rect((0, 0), (30, 30), "white"))
    assert colors((0, 0), (1, 0), (2, 0), (3, 0), (-4.5, -4.5)) == "kwwww"
    scene.camera.lit = False
    assert colors((0, 0), (0, 3)) == "ww"


def test_edits_despawns_and_restores_show_in_the_next_frame(play, light):
    lamp = play.world.spawn(Transform(), Light(radius=3))
    snapshot = play.scene.snapshot()
    assert at(light(), 0, 0) > 0.97
    lamp[Light].radius = 5
    lamp[Transform].position = (1, 2)
    assert abs(light() - falloff(1, 2, 5)).max() < 0.01
    play.scene.restore(snapshot)
    assert abs(light() - falloff(0, 0, 3)).max() < 0.01
    lamp[Light].visible = False
    assert light().max() == 0
    lamp.despawn()
    play.scene.restore(snapshot)
    assert abs(light() - falloff(0, 0, 3)).max() < 0.01
    lamp.remove(Transform)
    assert light().max() == 0


def test_a_flame_flickers_without_touching_the_games_generator(play, light):
    play.world.spawn(Transform(), Light(flicker=1))
    state, levels = play.game.random.getstate(), []
    for _ in range(4):
        play.run(0.1)
        levels.append(at(light(), 0, 0))
    assert 0.39 < min(levels) < max(levels) - 0.05 and play.game.random.getstate() == state


def test_a_light_is_saved(tmp_path):
    world, light = ep.World(), Light("orange", 3, spread=1, shadows="static", mask=~2)
    world.spawn(Transform(), light)
    world.save(tmp_path / "slot")
    assert ep.World.load(tmp_path / "slot").entities[0][Light] == light


@pytest.mark.parametrize(
    "options", [{"shadows": "soft"}, {"radius": "far"}, {"color": "reed"}, {"mask": 1.5}]
)
def test_a_bad_field_is_named(options):
    with pytest.raises(ep.EcsphysError, match=f"Light.{next(iter(options))}|reed"):
        Light(**options)
