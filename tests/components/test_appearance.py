import copy
import dataclasses
import math

import pytest

import ecsphys as ep
from ecsphys.components.appearance import Edits


@pytest.mark.parametrize(
    ("written", "channels"),
    [
        ("#f00", (1, 0, 0, 1)),
        ("#00ff0033", (0, 1, 0, 0.2)),
        ("navy", (0, 0, 128 / 255, 1)),
        ((0.1, 0.2, 0.3), (0.1, 0.2, 0.3, 1)),
    ],
)
def test_colours_are_stored_as_four_channels(written, channels):
    assert ep.Style(written).fill == pytest.approx(channels)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ep.Style("blurple"), "Style.fill 'blurple' is not a colour"),
        (lambda: ep.Style((255, 0, 0)), "from 0 to 1"),
        (lambda: ep.Style(shapes=ep.Box(1, 1)), "list of shapes"),
        (lambda: ep.Sprite("a", (1, 0)), "Sprite.size must be positive"),
        (lambda: ep.Sprite("a", offset=(math.nan, 0)), "Sprite.offset must be finite"),
        (lambda: ep.Sprite(None), "Sprite.image must be a string"),
        (lambda: ep.Animation([]), "at least one"),
        (lambda: ep.Animation("walk"), "list of image names"),
        (lambda: ep.Text("a", anchor="top-left"), "Did you mean 'top left'"),
        (lambda: ep.Particles(speed=(3, 1)), "low <= high"),
    ],
)
def test_bad_values_are_refused_by_name(make, words):
    with pytest.raises(ep.EcsphysError, match=words):
        make()


def test_a_refused_assignment_keeps_the_old_value():
    sprite = ep.Sprite("hero", 2)
    with pytest.raises(ep.EcsphysError):
        sprite.size = -1
    with pytest.raises(ep.EcsphysError, match="no field 'color'"):
        sprite.color = "red"
    assert sprite == ep.Sprite("hero", 2)


def test_only_real_changes_are_reported():
    edits = Edits()
    same, changed = ep.Sprite("a"), ep.Sprite("a")
    same.tint = "white"
    changed.flip_x = True
    assert set().union(*edits.ids.values()) == {id(changed)}


def test_components_copy_like_any_dataclass():
    style = ep.Style("red", shapes=[ep.Circle(1)])
    assert copy.deepcopy(style) == dataclasses.replace(style) == style


def test_animation_loops_or_holds_its_last_frame():
    assert ep.Animation(["a", "b", "c"], 10, time=0.45).image == "b"
    once = ep.Animation(["a", "b", "c"], 10, loop=False, time=0.25)
    assert (once.image, once.finished) == ("c", False)
    once.time = 9
    assert (once.image, once.finished) == ("c", True)


def test_playing_the_same_frames_does_not_restart_them():
    animation = ep.Animation(["a", "b"], time=0.15)
    animation.play(["a", "b"])
    assert animation.image == "b"
    animation.play(["c", "d"])
    assert animation.image == "c"
