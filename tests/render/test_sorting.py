import math
import random

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Sprite, Transform
from ecsphys.render import quads


def calls_of(play):
    steps = play._session.frame_builder.build()
    return [call for step in steps for call in step.calls if call.page >= 0]


def drawn(play):
    """The numbers of the sprites from back to front. Each has its own in its tint."""
    return [round(red * 1000) for call in calls_of(play) for red in call.rows[:, quads.FILL][:, 0]]


def numbered(play, number, place, **options):
    return play.world.spawn(place, Sprite("white", tint=(number / 1000, 0, 0), **options))


@pytest.mark.parametrize("angle", [0, 1, math.pi])
@pytest.mark.parametrize("seed", range(3))
def test_a_sorted_layer_is_drawn_from_the_top_of_the_picture_down(play, seed, angle):
    chance, scene = random.Random(seed), play.scene
    scene.layer(1).sort, scene.camera.angle = "y", angle
    crowd = {}
    for number in range(60):
        options = {
            "layer": chance.randrange(3),
            "blend": chance.choice(["normal"] * 9 + ["screen"]),
        }
        crowd[number] = numbered(play, number, Transform(), **options)
        crowd[number].add(ep.RigidBody(velocity=(chance.uniform(-99, 99), chance.uniform(-99, 99))))

    def depth(number):
        layer, place = crowd[number][Sprite].layer, crowd[number][Transform].position
        return layer, -scene.camera.to_screen(place).y if layer == 1 else number

    for _ in range(5):
        play.run(0.1)
        crowd.pop(chance.choice(list(crowd))).despawn()
        chance.choice(list(crowd.values()))[Sprite].layer = 1
        chance.choice(list(crowd.values()))[Transform].position = 0, chance.uniform(-9, 9)
        # Heights within a quarter of a millimetre count as level.
        order, expected = drawn(play), np.array(sorted(map(depth, crowd)))
        assert sorted(order) == list(crowd)
        assert np.array(list(map(depth, order))) == pytest.approx(expected, abs=20 / 4096)


def test_a_family_stays_together_at_the_height_of_its_root(play):
    play.scene.layer(0).sort = "y"
    hero, _ = (numbered(play, number, Transform((0, 1))) for number in range(2))
    numbered(play, 2, Transform((0, 2)))
    hat = numbered(play, 3, ep.Parent(hero, (0, 5)))
    numbered(play, 4, ep.Parent(hat, (0, -9)))
    assert drawn(play) == [2, 0, 3, 4, 1]
    hat.remove(ep.Parent)
    assert drawn(play) == [3, 4, 2, 0, 1]


def test_things_that_are_almost_level_do_not_swap_as_the_camera_moves(play):
    play.scene.layer(0).sort = "y"
    for number in range(20):
        numbered(play, number, Transform((0, number * 1e-4)))
    first = drawn(play)
    for y in np.linspace(-3, 3, 23):
        play.scene.camera.position = (0, y)
        assert drawn(play) == first


def test_shapes_and_sprites_are_sorted_together(play, colors):
    play.scene.layer(0).sort = "y"
    triangle = ep.Polygon([(-2, -2), (2, -2), (0, 3)])
    shape = play.world.spawn(Transform((0, -0.5)), ep.Style("red", shapes=[triangle]))
    play.world.spawn(Transform(), Sprite("white", 2))
    assert colors((0, 0)) == "r"
    shape[Transform].position = (0, 0.5)
    assert colors((0, 0), (0, 2)) == "wr"


def test_a_layer_for_each_sprite_takes_one_draw_call(play):
    sprites = [numbered(play, number, Transform())[Sprite] for number in range(500)]
    drawn(play)
    for number, sprite in enumerate(sprites):
        sprite.layer = -number / 7
    assert drawn(play) == list(reversed(range(500))) and len(calls_of(play)) == 1


def test_a_hidden_layer_shows_only_in_a_camera_that_names_it(play):
    for number in range(3):
        numbered(play, number, Transform(), layer=number)
    play.scene.layer(1).visible = False
    assert drawn(play) == [0, 2]
    play.scene.camera.layers = [1, 2]
    assert drawn(play) == [1, 2]


def test_a_layers_mistakes_are_named(play):
    with pytest.raises(ep.EcsphysError, match=r"Layer\.sort"):
        play.scene.layer(0).sort = "z"
    with pytest.raises(AttributeError, match="sorted"):
        play.scene.layer(0).sorted = True
    with pytest.raises(ep.EcsphysError, match="layer"):
        play.scene.layer("floor")
