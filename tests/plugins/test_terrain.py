import copy
import math
import pickle
import random
from functools import partial

import numpy as np
import pytest
import shapely
from PIL import Image
from pytest import approx

import ecsphys as ep
from ecsphys_plugins.terrain import Terrain, draw_terrain


def slab(width=320, height=128, sky=32):
    """At 32 pixels to the metre, its top is at y = 3."""
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[sky:] = 0, 255, 0, 255
    return pixels


def spawned(pixels=None, at=(0, 0), angle=0, **options):
    world = ep.World(gravity=(0, -10), plugins=["terrain"])
    ground = Terrain(slab() if pixels is None else pixels, **options)
    return world, ground, world.spawn(ep.Transform(at, angle), ground)


def fixtures(world):
    return [
        each for _, collider in world.query(ep.Collider, "terrain") for each in collider.fixtures
    ]


def shapes(world):
    return sorted(repr(each.shape) for each in fixtures(world))


def height_at(world, x):
    return world.raycast((x, 100), (x, -100)).point.y


@pytest.mark.parametrize("seed", range(3))
def test_colliders_keep_within_a_pixel_or_so_of_the_true_outline(seed):
    (world, ground, _), dice = spawned(), random.Random(seed)
    solid = shapely.box(0, 0, 10, 3)
    for turn in range(8):
        centre, radius = (dice.uniform(0, 10), dice.uniform(0, 3)), dice.uniform(0.3, 1)
        disc, before = shapely.Point(centre).buffer(radius, 64), solid.area
        solid = solid - disc if turn % 3 else (solid | disc) & shapely.box(0, 0, 10, 4)
        change = -ground.carve(centre, radius) if turn % 3 else ground.fill(centre, radius, "red")
        assert change == approx(solid.area - before, abs=0.02)
    chains = [each.shape for each in fixtures(world)]
    lines = shapely.MultiLineString([c.points + c.points[: c.loop] for c in chains])
    assert solid.boundary.buffer(1.5 / 32).contains(lines)
    assert lines.length == approx(solid.length, rel=0.04)
    # It has no gaps, and is what tracing the same picture afresh gives.
    heads = {chain.points[0]: chain.points[1] for chain in chains if not chain.loop}
    assert all(heads[chain.points[-1]] == chain.after for chain in chains if not chain.loop)
    assert shapes(world) == shapes(spawned(ground.image())[0])


@pytest.mark.parametrize("size", [(1, 1), (63, 64), (64, 65), (128, 3)])
def test_noise_of_any_size_is_traced_into_closed_lines(size):
    pixels = np.random.default_rng(0).choice(np.uint8([0, 0, 0, 0, 127, 128, 255]), (*size, 4))
    chains = [each.shape for each in fixtures(spawned(pixels)[0]) if not each.shape.loop]
    assert sorted(c.points[0] for c in chains) == sorted(c.points[-1] for c in chains)


def test_a_crater_changes_only_the_colliders_near_it():
    world, ground, _ = spawned(slab(2048))
    far = world.spawn(ep.Transform((40, 3.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    near = world.spawn(ep.Transform((21, 3.2)), ep.RigidBody(), ep.Collider(ep.Circle(0.2)))
    world.step(60)
    before = set(fixtures(world))
    assert ground.carve((21, 3), 0.9) == approx(math.pi * 0.81 / 2, rel=0.01)
    changed = before ^ set(fixtures(world))
    assert changed and all(abs(p.x - 21) < 3.1 for each in changed for p in each.shape.points)
    assert far[ep.RigidBody].asleep and not near[ep.RigidBody].asleep
    world.step(120)
    assert near[ep.Transform].position.y == approx(3 - 0.9 + 0.2, abs=0.04)
    assert ground.carve((21, 3), 0.9) == ground.carve((-1e9, 3), 1) == 0


def test_a_box_slides_across_chunks_without_a_bump():
    world, _, _ = spawned(friction=0)
    body = ep.RigidBody(velocity=(3, 0))
    world.spawn(ep.Transform((1, 3.25)), body, ep.Collider(ep.Box(0.5, 0.5)))
    for _ in range(150):
        world.step()
        assert body.velocity == approx((3, 0), abs=0.05)


def test_edits_and_colliders_follow_the_transform():
    world, ground, entity = spawned(at=(5, 5), angle=math.pi)
    assert ground.solid_at((0, 4)) and not ground.solid_at((0, 1.5)) and not ground.solid_at((6, 4))
    ground.carve((0, 5), 1)
    assert height_at(world, 0) == approx(4, abs=0.03)
    world.shift((0, 1))
    entity[ep.Transform].position += (0, 1)
    world.step()
    assert height_at(world, 0) == approx(6, abs=0.03)
    entity.despawn()
    assert world.entities == []


def shell(world, seed):
    ((_, ground),), dice = world.query(Terrain), random.Random(seed)
    for _ in range(4):
        ground.carve((dice.uniform(1, 9), dice.uniform(2, 3)), 0.6, rim="#0008")
        world.step(15)
    return world.state_hash(), ground.image().tobytes(), shapes(world)


@pytest.mark.parametrize("way", ["restore", "file", "pickle", "deepcopy"])
def test_it_is_saved_and_rolled_back_exactly(way, tmp_path):
    world, _, entity = spawned(filter=ep.Filter(category=4))
    world.spawn_many([(x, 3.5) for x in range(1, 10)], ep.RigidBody(), ep.Collider(ep.Circle(0.3)))
    shell(world, 1)
    snapshot = world.snapshot()
    world.save(tmp_path / "war.save")
    others = {
        "restore": lambda: world,
        "file": lambda: ep.World.load(tmp_path / "war.save", [Terrain], ["terrain"]),
        "pickle": lambda: pickle.loads(pickle.dumps(world)),
        "deepcopy": lambda: copy.deepcopy(world),
    }
    other, future = others[way](), shell(world, 2)
    entity.add(Terrain(slab(10)))
    world.restore(snapshot)
    assert shell(other, 2) == future


def test_the_picture_is_updated_near_a_crater_and_rolled_back(opengl, monkeypatch):
    def level(scene):
        scene.background = "black"
        scene.create_world(plugins=["terrain"]).spawn(Terrain(Image.fromarray(slab())))
        scene.camera.fit((0, 0), (10, 4))
        draw_terrain(scene)

    with ep.Playtest(ep.Game(level, size=(320, 128))) as play:
        ((_, ground),), snapshot = play.world.query(Terrain), play.world.snapshot()
        whole = np.asarray(play.screenshot())
        assert np.array_equal(whole[..., :3], slab()[..., :3])
        places, update = [], ep.Assets.update
        monkeypatch.setattr(
            ep.Assets, "update", lambda *given, at: places.append(at) or update(*given, at=at)
        )
        ground.carve((5, 1), 0.5, rim="red", rim_width=0.2)
        row = np.asarray(play.screenshot())[96, [160, 179, 190], :3]
        assert row.tolist() == [[0, 0, 0], [255, 0, 0], [0, 255, 0]] and places == [(128, 64)]
        play.world.restore(snapshot)
        assert np.array_equal(play.screenshot(), whole)


def test_a_fade_shows_the_old_ground_and_then_the_new(opengl):
    def level(scene, color):
        scene.create_world(plugins=["terrain"]).spawn(Terrain(Image.new("RGB", (64, 64), color)))
        scene.camera.fit((0, 0), (2, 2))
        draw_terrain(scene)

    with ep.Playtest(ep.Game(partial(level, color="red"), size=(32, 32))) as play:
        play.game.transition("fade", 1)
        play.game.switch(level, "blue")
        for channel in (0, 0, 2, 2, 2):
            play.run(0.2 if channel == 0 else 0.3)
            assert np.flatnonzero(play.screenshot().getpixel((16, 16))[:3]).tolist() == [channel]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: Terrain("hills.png"), "assets.image"),
        (lambda: Terrain(Image.new("1", (9000, 1))), "9,000 by 1"),
        (lambda: Terrain(slab(), friction=-1), "friction"),
        (lambda: Terrain(slab()).carve((0, 0), 1), 'plugin "terrain"'),
        (lambda: spawned()[1].carve((0, 0), -1), "radius"),
        (lambda: spawned()[1].fill((0, 0), 1, "mud"), "not a colour"),
    ],
)
def test_bad_input_is_named(act, message):
    with pytest.raises(ep.EcsphysError, match=message):
        act()
