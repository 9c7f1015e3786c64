"""What a long game is done with can be collected."""

import gc
import tracemalloc
import weakref

import pytest
from PIL import Image

import ecsphys as ep
from ecsphys.app.session import Session


def level(scene):
    world = scene.world
    scene.game.assets.add("dot", Image.new("RGBA", (4, 4), "white"))
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)), ep.Style("red"))
    ball = world.spawn(ep.RigidBody(), ep.Collider(ep.Circle(0.5)), ep.Sprite("dot"), ep.Light())
    world.spawn(ep.Parent(ball), ep.Text("name"), ep.Particles(rate=60))
    world.spawn(ep.Transform(), ep.TileMap(["#"], {"#": ep.Tile("dot")}))
    world.on_begin(ball, ground)(lambda *_: scene.emit(scene))
    scene.camera.follow(ball)
    scene.tween(ground[ep.Style], 9, opacity=0)
    scene.menu("Menu", {"Quit": scene.game.quit})

    async def watch():
        await ep.wait.contact(ball, "nothing")

    scene.start(watch())


def test_a_scene_that_was_drawn_and_restarted_is_let_go_with_its_world():
    gone = []
    with Session(game := ep.Game(level), isolated=True) as session:
        for _ in range(4):
            session.frame_builder.build()
            gone += weakref.ref(game.scene), weakref.ref(game.scene.world)
            game.restart()
            session.tick()
        session.frame_builder.build()
        gc.collect()
        assert [each() for each in gone] == [None] * 8


def growth(work, rounds):
    """The bytes that a round keeps, after as many rounds to fill the caches."""
    tracemalloc.start()
    try:
        sizes = []
        for _ in range(2):
            for _ in range(rounds):
                work()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return (sizes[1] - sizes[0]) / rounds


@pytest.mark.parametrize("flipped", [False, True])
def test_listeners_go_with_their_bullet_though_they_also_name_the_ground(lab, flipped):
    world, alive, heard = lab.world, [], [0]

    def hear(*_):
        heard[0] += 1

    def shoot():
        alive.append(bullet := lab.ball((world.time * 60 % 10, 0.2), (0, -9)))
        pair = (lab.ground, bullet) if flipped else (bullet, lab.ground)
        world.on_begin(*pair)(hear)
        world.on_hit(*pair, min_speed=20 + world.time)(hear)
        world.on_sleep(bullet)(hear)
        if len(alive) > 5:
            alive.pop(0).despawn()
        world.step()
        lab.log.clear()

    assert growth(shoot, 200) < 20
    assert heard[0] == 400 and len(lab.ground._subscriptions) == 5


def test_input_is_not_kept_unless_it_is_being_recorded():
    with Session(game := ep.Game(lambda scene: None), isolated=True) as session:

        def play():
            for change in (game.input.press, game.input.release):
                change("space")
                session.tick()

        assert growth(play, 200) < 20


def test_a_restarted_map_keeps_its_images_until_their_files_change(tmp_path):
    layer = '<imagelayer name="sky"><image source="sky.png"/></imagelayer>'
    sizes = 'width="1" height="1" tilewidth="8" tileheight="8"'
    (tmp_path / "a.tmx").write_text(f'<map orientation="orthogonal" {sizes}>{layer}</map>')
    game, stamps = ep.Game(lambda scene: scene.load_map("a.tmx"), assets=tmp_path), []
    Image.new("RGB", (8, 8), "red").save(tmp_path / "sky.png")
    with Session(game, isolated=True) as session:
        for color in ("red", "red", "blue"):
            Image.new("RGB", (8, 8), color).save(tmp_path / "sky.png")
            game.restart()
            session.tick()
            session.frame_builder.build()
            stamps.append(session.frame_builder.atlas.stamp)
    assert stamps[0] == stamps[1] < stamps[2]
