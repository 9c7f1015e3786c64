import copy

import numpy as np
import pytest

import ecsphys as ep
from ecsphys_plugins.liquid import Liquid


def tank(width=4, **options):
    world, liquid = ep.World((0, -10), plugins=["liquid"]), Liquid(**options)
    world.spawn(ep.Collider(ep.Chain([(width, 300), (width, 0), (0, 0), (0, 300)])), liquid)
    return world, liquid


def surface(liquid):
    return 2 * liquid.positions[:, 1].mean()


@pytest.mark.parametrize("spacing", [0.1, 0.2])
def test_a_column_collapses_to_a_level_pool_of_its_own_area_and_none_leaks(spacing):
    world, liquid = tank(spacing=spacing)
    area = liquid.fill((0, 0), (2, 3)) * spacing**2
    world.step(600)
    x, y = liquid.positions.T
    assert area == pytest.approx(6) and surface(liquid) == pytest.approx(area / 4, rel=0.05)
    assert abs(y[x < 1].max() - y[x > 3].max()) < 1.5 * spacing
    assert min(x.min(), 4 - x.max(), y.min()) > 0


@pytest.mark.parametrize("share", [0.1, 0.5, 0.75])
def test_a_raft_floats_as_deep_as_archimedes_says(share):
    world, liquid = tank(6, density=2)
    liquid.fill((0, 0), (6, 2.1))
    raft = world.spawn(
        ep.Transform((3, 2.7)), ep.RigidBody(), ep.Collider(ep.Box(2.4, 1), density=2 * share)
    )
    world.step(500)
    x, y = liquid.positions.T
    level = np.sort(y[abs(x - raft[ep.Transform].position.x) > 1.4])[-15:].mean() + 0.075
    assert level - (raft[ep.Transform].position.y - 0.5) == pytest.approx(share, abs=0.07)


@pytest.mark.parametrize("shape", [ep.Circle(0.4), ep.Ellipse(1, 0.6), ep.RegularPolygon(5, 0.5)])
def test_a_stone_sinks(shape):
    world, liquid = tank()
    liquid.fill((0, 0), (4, 3))
    stone = world.spawn(ep.Transform((2, 3.6)), ep.RigidBody(), ep.Collider(shape, density=6))
    world.step(240)
    assert stone[ep.Transform].position.y < 0.8


@pytest.mark.parametrize("density", [0.05, 1, 30])
def test_a_jet_and_what_it_hits_keep_their_momentum(density):
    world, liquid = ep.World((0, 0), plugins=["liquid"]), Liquid()
    world.spawn(liquid)
    liquid.fill((-3, 0), (-1, 0.6), (8, 0))
    body = ep.RigidBody(asleep=True)
    world.spawn(body, ep.Collider(ep.Box(1, 2), density=density))
    before = liquid.particle_mass * liquid.velocities.sum(axis=0)
    world.step(40)
    after = liquid.particle_mass * liquid.velocities.sum(axis=0) + body.velocity * body.mass
    assert after == pytest.approx(before, abs=1e-3) and body.velocity.x > 0.1


@pytest.mark.parametrize("speed", [5, 30, 99])
def test_no_drop_passes_a_segment_but_all_pass_a_sensor_and_what_the_mask_leaves_out(speed):
    world, liquid = ep.World((0, 0), plugins=["liquid"]), Liquid(mask=~2)
    options = {1: {"sensor": True}, 2: {"filter": ep.Filter(category=2)}, 3: {}}
    walls = (ep.Fixture(ep.Segment((x, -900), (x, 900)), **each) for x, each in options.items())
    world.spawn(ep.Collider(*walls), liquid)
    liquid.fill((0, 0), (0.6, 0.6), (speed, 0))
    for _ in range(40):
        world.step()
        assert liquid.positions[:, 0].max() < 3
    assert np.median(liquid.positions[:, 0]) > 2 or speed > 5


def test_a_paddle_pushes_it_along():
    world, liquid = tank(8)
    liquid.fill((0.6, 0), (4, 0.9))
    paddle = ep.RigidBody(kind="kinematic", velocity=(2, 0))
    world.spawn(ep.Transform((0.3, 2)), paddle, ep.Collider(ep.Box(0.5, 5)))
    world.step(120)
    assert liquid.positions[:, 0].min() > 4.55


def test_syrup_spreads_more_slowly_than_water():
    fronts = []
    for viscosity in (0, 1):
        world, liquid = tank(30, viscosity=viscosity)
        liquid.fill((0, 0), (1.5, 1.5))
        world.step(90)
        fronts.append(liquid.positions[:, 0].mean())
    assert fronts[1] < 0.7 * fronts[0]


def test_it_carries_on_identically_from_a_snapshot_a_copy_and_a_save(tmp_path):
    world, liquid = tank()
    liquid.fill((0, 0), (2, 2))
    world.spawn(ep.Transform((3, 1)), ep.RigidBody(), ep.Collider(ep.Box(1, 0.5)))
    world.step(30)
    snapshot, twin = world.snapshot(), copy.deepcopy(world)
    world.save(tmp_path / "save")
    futures = set()
    for each in (world, twin, ep.World.load(tmp_path / "save", [Liquid], ["liquid"]), world):
        each.step(40)
        futures.add((each.state_hash(), each.query(Liquid)[0][1].positions.tobytes()))
        world.restore(snapshot)
    assert len(futures) == 1


def test_it_follows_a_shift_and_is_lost_beyond_the_bounds():
    world, liquid = tank()
    liquid.add([(1, 0.075), (9, 1)])
    world.bounds = (-20, -5), (20, 40)
    world.shift((1000, 0))
    world.step(120)
    assert liquid.positions == pytest.approx(np.array([(1001, 0.075)]), abs=0.02)


def test_a_crowd_at_one_point_spreads_out():
    world, liquid = tank()
    liquid.add(np.tile((2.0, 1.0), (300, 1)))
    world.step(900)
    assert surface(liquid) == pytest.approx(300 * 0.15**2 / 4, rel=0.05)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda liquid: Liquid(spacing=0), "spacing"),
        (lambda liquid: setattr(liquid, "viscosity", 2), "from 0 to 1"),
        (lambda liquid: setattr(liquid, "color", "blurple"), "blurple"),
        (lambda liquid: liquid.add([(0, np.nan)]), "points must be finite"),
        (lambda liquid: liquid.add([(0, 0)], [(1, 1), (2, 2)]), "velocity"),
        (lambda liquid: liquid.fill((0, 0), (1e6, 1e6)), "at most 200,000"),
        (lambda liquid: liquid.fill((1, 1), (0, 0)), "low to high"),
        (lambda liquid: liquid.remove([True]), "0 bools"),
    ],
)
def test_mistakes_are_refused_and_change_nothing(mistake, message):
    liquid = Liquid()
    with pytest.raises(ep.errors.EcsphysError, match=message):
        mistake(liquid)
    assert len(liquid) == len(liquid.velocities) == 0


def test_the_plugin_draws_it(opengl):
    def level(scene):
        scene.create_world(plugins=["liquid"]).spawn(liquid := Liquid(color="#00ff00"))
        liquid.fill((-1, -1), (1, 1))
        scene.camera.fit((-2, -2), (2, 2))

    with ep.Playtest(ep.Game(level, size=(320, 180))) as play:
        assert play.screenshot().getpixel((160, 90))[:3] == (0, 255, 0)
