import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.blend import BLENDS


def hard_light(b, s):
    return 2 * b * s if s <= 0.5 else b + (2 * s - 1) - b * (2 * s - 1)


def soft_light(b, s):
    lifted = ((16 * b - 12) * b + 4) * b if b <= 0.25 else b**0.5
    return b - (1 - 2 * s) * b * (1 - b) if s <= 0.5 else b + (2 * s - 1) * (lifted - b)


# From the W3C's Compositing and Blending Level 1, for what is `b`ehind and the `s`ource.
FORMULAS = {
    "normal": lambda b, s: s,
    "add": lambda b, s: b + s,
    "multiply": lambda b, s: b * s,
    "screen": lambda b, s: b + s - b * s,
    "overlay": lambda b, s: hard_light(s, b),
    "darken": min,
    "lighten": max,
    "color-dodge": lambda b, s: min(1, b / (1 - s)),
    "color-burn": lambda b, s: 1 - min(1, (1 - b) / s),
    "hard-light": hard_light,
    "soft-light": soft_light,
    "difference": lambda b, s: abs(b - s),
    "exclusion": lambda b, s: b + s - 2 * b * s,
}


def pixel(play, place):
    x, y = play.scene.camera.to_screen(place)
    return np.asarray(play.screenshot())[::-1][int(y), int(x)] / 255


@pytest.mark.parametrize("blend", BLENDS)
def test_each_blend_mode_follows_its_formula(play, blend):
    behind, source = (0.2, 0.4, 0.8), (0.7, 0.3, 0.6)
    play.scene.background = behind
    spawn = play.world.spawn
    spawn(ep.Transform((-3, 0)), ep.Sprite("white", 2, tint=source, blend=blend))
    spawn(ep.Transform((0, 3)), ep.Sprite("white", 2, tint=source))
    spawn(ep.Transform((3, 0)), ep.Style(source, shapes=[ep.Box(2, 2)], opacity=0.5, blend=blend))
    mixed = np.array(list(map(FORMULAS[blend], behind, source)))
    picture = np.asarray(play.screenshot()) / 255
    assert picture[100, 40] == pytest.approx(mixed.clip(0, 1), abs=0.01)
    assert picture[100, 160] == pytest.approx(((mixed + behind) / 2).clip(0, 1), abs=0.01)
    assert picture[40, 100] == pytest.approx(source, abs=0.01)


@pytest.mark.parametrize("share", [0, 0.25, 1])
@pytest.mark.parametrize("kind", [ep.Sprite, ep.Style])
def test_a_flash_moves_to_its_colour_and_keeps_the_silhouette(play, colors, kind, share):
    look = ep.Sprite("white", 2, tint="blue")
    if kind is ep.Style:
        look = ep.Style("blue", shapes=[ep.Circle(1)], texture="white")
    play.world.spawn(ep.Transform(), look)
    assert colors((0, 0)) == "b"
    look.flash, look.flash_color, look.opacity = share, "yellow", 0.8
    assert pixel(play, (0, 0)) == pytest.approx(0.8 * np.array([share, share, 1 - share]), abs=0.01)
    assert colors((1.2, 0)) == "k"


def test_an_unknown_blend_mode_is_refused():
    with pytest.raises(ep.errors.EcsphysError, match="multiply"):
        ep.Sprite("white", blend="multiplied")
