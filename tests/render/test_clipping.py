import numpy as np
import pytest


def lit_box(play):
    """The first and last column and row, from the bottom left, that are not black."""
    ys, xs = np.nonzero(np.asarray(play.screenshot())[::-1].any(axis=2))
    return (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1) if len(xs) else None


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas: canvas.circle((100, 100), 300),
        lambda canvas: canvas.image("white", (100, 100), 400, angle=0.3),
        lambda canvas: canvas.polygon([(-300, -9), (500, -9), (100, 900)]),
    ],
)
def test_a_clip_cuts_at_its_corners(play, draw):
    @play.scene.hud
    def clipped(canvas):
        with canvas.clip((130, 20), (30, 70)):
            draw(canvas)

    assert lit_box(play) == (30, 20, 130, 70)


@pytest.mark.parametrize(("inner", "expected"), [(0, (100, 100, 140, 120)), (3, None)])
def test_clips_nest(play, inner, expected):
    @play.scene.draw
    def clipped(canvas):
        with canvas.clip((-1, -1), (2, 1)), canvas.clip((inner, 0), (4, 4)):
            canvas.circle((0, 0), 9)

    assert lit_box(play) == expected


def test_a_clip_ends_with_its_block(play, colors):
    play.scene.camera.position = (1e6, 0)

    @play.scene.draw
    def clipped(canvas):
        canvas.circle((1e6 - 3, 0), 1, "blue")
        with canvas.clip((1e6 - 1, -1), (1e6 + 1, 1)):
            canvas.circle((1e6, 0), 9, "red")
        canvas.circle((1e6 + 3, 0), 1, "lime")

    assert colors((1e6 - 3, 0), (1e6, 0), (1e6 + 3, 0), (1e6, 2)) == "brgk"
