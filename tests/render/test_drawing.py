import math

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep
from ecsphys.app.session import Session
from ecsphys.render.entities import EntityRenderer

CORNERS = (-1, 1), (1, 1), (-1, -1), (1, -1)


class Lozenge(ep.ConvexShape):
    def support(self, direction):
        return max([(3, 0), (0, 1), (-3, 0), (0, -1)], key=direction.dot)


def ink(play):
    """The area in square metres and the centroid of what is drawn, going by its red."""
    picture = np.asarray(play.screenshot())[::-1, :, 0] / 255
    places = (np.arange(200) + 0.5) / 20 - 5
    total = picture.sum()
    return total / 400, (picture.sum(0) @ places / total, picture.sum(1) @ places / total)


@pytest.mark.parametrize(
    "shape",
    [
        ep.Circle(2, offset=(1, 0)),
        ep.Box(4, 2, offset=(0, 1), angle=0.4),
        ep.Box(4, 2, 0.8),
        ep.Capsule((-1, 0), (2, 1), 1),
        ep.Polygon([(0, 0), (4, 0), (0, 3)]),
        ep.Polygon([(0, 0), (3, 0), (0, 2)], 0.5),
        ep.RegularPolygon(7, 2),
        ep.Ellipse(5, 2),
        ep.HalfEllipse(4, 2),
        ep.Slice(3, 1.2),
        Lozenge(),
    ],
    ids=lambda shape: type(shape).__name__,
)
def test_a_shape_covers_its_own_area_about_its_own_centroid(play, shape):
    pose = ep.Transform((0.5, -0.5), 0.7)
    play.world.spawn(pose, ep.Collider(shape), ep.Style("red", "red"))
    area, centroid = ink(play)
    # The bevel darkens the underside a little.
    assert area == pytest.approx(shape.area, rel=0.02)
    assert centroid == pytest.approx(pose.position + shape.centroid.rotated(0.7), abs=0.02)


def test_edges_are_anti_aliased(play):
    play.scene.draw(lambda canvas: canvas.circle((0, 0), 4))
    levels = np.asarray(play.screenshot())[..., 0]
    partial = ((levels > 0) & (levels < 255)).sum()
    assert partial == pytest.approx(math.tau * 80, rel=0.15)


def test_segments_and_chains_are_lines(play, colors):
    chain = ep.Chain([(-4, -4), (4, -4), (4, 4)], loop=True)
    shapes = ep.Collider(chain, ep.Segment((-4, 0), (-4, 4)))
    play.world.spawn(ep.Transform((0, 0)), shapes, ep.Style("red", outline_width=0.1))
    assert colors((0, -4), (4, 0), (0, 0), (-4, 2), (2, -2)) == "rrrrk"


def test_a_bare_collider_is_drawn_unless_it_is_hidden(play, colors):
    box = play.world.spawn(ep.Transform((0, 0)), ep.Collider(ep.Box(2, 2)))
    assert colors((0, 0)) == "?"
    box.add(ep.Style(visible=False))
    assert colors((0, 0)) == "k"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "rgbw"),
        ({"flip_x": True}, "grwb"),
        ({"flip_y": True}, "bwrg"),
        ({"angle": math.pi / 2}, "gwrb"),
        ({"tint": "red"}, "rkkr"),
        ({"offset": (2, 0)}, "krkb"),
        ({"scale": 0.25}, "kkkk"),
    ],
)
def test_a_sprite_flips_turns_and_tints(play, colors, options, expected):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("quarters", 4, **options))
    assert colors(*CORNERS) == expected


def test_pixel_art_stays_sharp_when_enlarged(play, colors):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("quarters", 16))
    assert colors((-0.1, 2), (0.1, 2)) == "??"
    play.game.pixel_art = True
    assert colors((-0.1, 2), (0.1, 2)) == "rg"


def test_additive_sprites_add_up(play, colors):
    for tint in ("red", "lime", "blue"):
        play.world.spawn(ep.Transform((0, 0)), ep.Sprite("white", tint=tint, additive=True))
    assert colors((0, 0)) == "w"


def test_a_sprite_without_a_size_covers_its_collider(play):
    shape = ep.Box(4, 2, offset=(1, 1))
    play.world.spawn(ep.Transform((0, 0)), ep.Collider(shape), ep.Sprite("white"))
    assert ink(play) == (pytest.approx(8), pytest.approx((1, 1)))


def test_edits_show_in_the_next_frame(play, colors):
    style = ep.Style("red")
    first = play.world.spawn(ep.Transform((-2, 0)), ep.Collider(ep.Box(1, 1)), style)
    second = play.world.spawn(ep.Transform((2, 0)), ep.Collider(ep.RegularPolygon(5, 1)), style)
    places = (-2, 0), (2, 0), (-2, 3)
    assert colors(*places) == "rrk"
    style.fill = "blue"
    assert colors(*places) == "bbk"
    first[ep.Collider].add(ep.Circle(0.5, offset=(0, 3)))
    assert colors(*places) == "bbb"
    second.despawn()
    first[ep.Transform].position = (2, 0)
    assert colors(*places) == "kbk"
    play.world.clear()
    assert colors(*places) == "kkk"


def test_layers_come_first_and_then_the_order_of_spawning(play, colors):
    red, green = (ep.Sprite("white", 2, tint=tint) for tint in ("red", "lime"))
    for sprite in (red, green):
        play.world.spawn(ep.Transform((0, 0)), sprite)
    assert colors((0, 0)) == "g"
    red.layer = 1
    assert colors((0, 0)) == "r"
    play.scene.draw(layer=2)(lambda canvas: canvas.rect((-1, -1), (1, 1), "blue"))
    assert colors((0, 0)) == "b"
    play.scene.hud(lambda canvas: canvas.circle((100, 100), 9))
    assert colors((0, 0)) == "w"


def test_an_animation_changes_the_picture(play, colors):
    frames = play.game.assets.frames("quarters", (8, 8))
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite(frames[0], 2), ep.Animation(frames, 2))
    seen = ""
    for _ in range(5):
        seen += colors((0, 0))
        play.run(0.5)
    assert seen == "rgbwr"


def test_a_replaced_image_is_redrawn(play, colors):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("made"))
    for color in ("red", "blue"):
        play.game.assets.add("made", Image.new("RGB", (2, 2), color))
        assert colors((0, 0)) == color[0]


def test_images_on_different_pages_keep_their_order(play, colors):
    play.game.assets.add("huge", Image.new("RGB", (2100, 20), "red"))
    for name, size, tint in (("white", 6, "white"), ("huge", 4, "white"), ("white", 2, "blue")):
        play.world.spawn(ep.Transform((0, 0)), ep.Sprite(name, (size, size), tint=tint))
    assert colors((0, 0), (1.5, 0), (2.5, 0)) == "brw"


def test_a_texture_repeats_across_a_shape(play, colors):
    style = ep.Style(texture="quarters", texture_size=4, outline_width=0, shapes=[ep.Box(9, 9)])
    play.world.spawn(ep.Transform((0, 0)), style)
    assert colors(*CORNERS, (3, 1), (-1, 3)) == "rgbwrb"


def test_parallax_moves_things_by_a_share_of_the_cameras_travel(play):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("white", 1, parallax=(0.25, 0)))
    play.scene.camera.position = (8, 100)
    assert ink(play)[1] == pytest.approx((-2, 0))


def test_a_repeating_sprite_fills_the_view_anywhere(play):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("white", 0.7, repeat_x=True, repeat_y=True))
    play.scene.camera.position = (1e6 + 0.013, -77.7)
    assert np.asarray(play.screenshot()).min() == 255


def test_far_from_the_origin_nothing_is_lost(play):
    play.world.spawn(ep.Transform((1e8 + 1.25, 0)), ep.Sprite("white", 1))
    play.scene.camera.position = (1e8, 0)
    assert ink(play)[1] == pytest.approx((1.25, 0))


def test_a_concave_polygon_is_filled_but_not_its_notch(play, colors):
    notched = [(-3, -3), (3, -3), (3, 3), (0, 0), (-3, 3)]
    play.scene.draw(lambda canvas: canvas.polygon(notched, "red", outline="blue", width=0.5))
    assert colors((0, -1.5), (0, 2), (0, -2.8)) == "rkb"


def test_a_line_has_its_width_and_round_ends(play):
    play.scene.draw(lambda canvas: canvas.line((-1, -1), (2, 3), width=1))
    assert ink(play) == (pytest.approx(5 + math.pi / 4, 0.01), pytest.approx((0.5, 1), abs=0.01))


@pytest.mark.parametrize(
    ("anchor", "share"), [("top left", 0), ("center", 0.5), ("bottom right", 1)]
)
def test_text_is_placed_by_its_anchor(play, anchor, share):
    play.scene.hud(lambda canvas: canvas.text("HH", (100, 100), size=60, anchor=anchor))
    left, top, right, bottom = play.screenshot().getbbox()
    assert bottom - top == pytest.approx(0.7 * 60, abs=2)
    assert top + share * (bottom - top) == pytest.approx(100, abs=1.5)
    # Letters have a little room at their sides.
    assert left + share * (right - left) == pytest.approx(100, abs=7)


def test_text_in_the_world_follows_its_component(play):
    text = ep.Text("I", 3)
    play.world.spawn(ep.Transform((2, 1)), text)
    one, centre = ink(play)
    text.text = "IÍI"
    assert centre == pytest.approx((2, 1), abs=0.1)
    assert ink(play)[0] == pytest.approx(3 * one, rel=0.05)


@pytest.mark.parametrize("drag", [0, 2])
def test_a_particle_follows_its_equation_of_motion_and_dies(play, drag):
    kind = ep.Particles(size=1, speed=3, direction=0, spread=0, life=2, gravity=(0, -4), drag=drag)
    play.scene.burst(kind, (0, 0), 1)
    play.run(1)
    coasted = (1 - math.exp(-2)) / 2
    expected = (3 * coasted, -4 * (1 - coasted) / 2) if drag else (3, -2)
    assert ink(play)[1] == pytest.approx(expected, abs=0.01)
    play.run(1.1)
    assert play.screenshot().getbbox() is None


def test_an_emitter_keeps_its_rate(play):
    dots = ep.Particles(rate=10, size=0.3, end_color="white", speed=5, spread=0, life=9)
    play.world.spawn(ep.Transform((0, -4)), dots)
    play.run(1.55)
    assert ink(play)[0] == pytest.approx(15 * math.pi * 0.15**2, rel=0.03)


def test_shifting_the_origin_leaves_the_picture_alone(play):
    play.world.spawn(ep.Transform((1, 2)), ep.Sprite("quarters", 2))
    play.world.spawn(ep.Transform((-2, 2)), ep.Sprite("quarters", 2, parallax=(0.5, 0)))
    play.world.spawn(ep.Transform((0, -3)), ep.Sprite("quarters", parallax=(0.3, 1), repeat_x=True))
    play.scene.burst(ep.Particles(), (0, 0))
    play.run(0.2)
    before = np.int16(play.screenshot())
    play.scene.shift((64, -32))
    assert np.abs(play.screenshot() - before).max() <= 1


def test_the_overlay_marks_recycled_contacts_and_shows_stage_times(play, colors):
    play.world.gravity = (0, -10)
    play.world.settings.sleep = False
    for y, parts in ((-1, ()), (1, (ep.RigidBody(),))):
        box = ep.Collider(ep.Box(2, 2))
        play.world.spawn(ep.Transform((0, y)), box, ep.Style(visible=False), *parts)
    play.game.debug = {"contacts"}
    play.run(0.5)
    assert play.screenshot().getpixel((120, 100)) == (0x4D, 0xFF, 0xA6)
    play.world.settings.recycle_distance = 0
    play.run(0.1)
    assert play.screenshot().getpixel((120, 100)) == (0xFF, 0x4D, 0x5E)
    play.game.debug = {"boxes", "tree", "islands", "sleep", "joints", "times", "rigid"}
    assert {"solver", "narrowphase"} <= set(play.texts)


def test_movers_are_interpolated_with_no_work_for_each_entity(monkeypatch):
    def swarm(scene):
        scene.camera.position = (0, 0)
        for y in range(50):
            body = ep.RigidBody("kinematic", velocity=(60, 0))
            scene.world.spawn(ep.Transform((0, y)), body, ep.Style(shapes=[ep.Circle(0.1)]))

    with Session(ep.Game(swarm)) as session:
        session.frame_builder.build()
        monkeypatch.setattr(EntityRenderer, "_remake", None)
        session.tick()
        session.tick()
        (call,) = session.frame_builder.build(0.25)[1].calls
    assert call.poses[:, 0] == pytest.approx([1.25] * 50)


def test_a_restored_world_is_drawn_as_it_was(play, colors):
    world = play.world
    edited, gone = (
        world.spawn(ep.Transform((x, 0)), ep.Sprite("white", tint="red")) for x in (-2, 0)
    )
    snapshot, places = world.snapshot(), ((-2, 0), (0, 0), (2, 0))
    assert colors(*places) == "rrk"
    edited[ep.Sprite].tint = "blue"
    gone.despawn()
    world.spawn(ep.Transform((2, 0)), ep.Sprite("white"))
    assert colors(*places) == "bkw"
    world.restore(snapshot)
    world.spawn(ep.Transform((2, 0)), ep.Sprite("white", tint="lime"))
    assert colors(*places) == "rrg"
