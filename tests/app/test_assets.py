import json

import numpy as np
import pytest
from PIL import Image, ImageCms

import ecsphys as ep
from ecsphys.app.audio import Audio
from ecsphys.geometry.outlines.tracing import _alpha
from ecsphys.tiled.tiles import Image as MapImage

RED, GREEN, BLUE, CLEAR = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


@pytest.fixture
def assets(tmp_path):
    Image.fromarray(np.uint8([[RED, GREEN], [BLUE, CLEAR]])).save(tmp_path / "hero.png")
    return ep.Assets(tmp_path)


def test_a_sheet_is_cut_in_reading_order(assets):
    cells = [assets.image(name).getpixel((0, 0)) for name in assets.frames("hero", (1, 1))]
    assert cells == [RED, GREEN, BLUE, CLEAR]


def test_an_atlas_restores_trimmed_and_rotated_frames(assets):
    # Turned clockwise into the sheet, the frame's left pixel is the top one.
    frame = {
        "frame": {"x": 0, "y": 0, "w": 2, "h": 1},
        "rotated": True,
        "spriteSourceSize": {"x": 1, "y": 0},
        "sourceSize": {"w": 3, "h": 1},
    }
    data = {"frames": {"run.png": frame}, "meta": {"image": "hero.png"}}
    (assets.folder / "sheet.json").write_text(json.dumps(data))
    assert assets.atlas("sheet.json") == ["run"]
    assert [assets.image("run").getpixel((x, 0)) for x in range(3)] == [CLEAR, RED, BLUE]


def test_a_made_asset_is_made_once_and_only_when_used(assets):
    calls = []
    assets.add("dot", lambda: calls.append(1) or Image.new("RGB", (1, 1), "red"))
    assert calls == []
    assert assets.image("dot").getpixel((0, 0)) == assets.image("dot").getpixel((0, 0)) == RED
    assert calls == [1]


def test_missing_and_damaged_assets_are_named(assets):
    (assets.folder / "broken.png").write_text("not a picture")
    for name, words in [
        ("herro", "Did you mean 'hero'"),
        ("hero#1,1,2,2", "not inside its image"),
        ("broken", "broken.png cannot be read"),
    ]:
        with pytest.raises(ep.EcsphysError, match=words):
            assets.image(name)
    with pytest.raises(ep.EcsphysError, match="Unknown sound 'beep'"):
        Audio(assets).play("beep")


@pytest.mark.parametrize("level", [0, 257, 32768, 65535])
def test_sixteen_bit_grey_keeps_its_brightness_and_its_clear_level(assets, level):
    Image.fromarray(np.uint16([[level, 1000]])).save(assets.folder / "deep.png", transparency=1000)
    grey = round(level / 65535 * 255)
    assert np.asarray(assets.image("deep")).tolist() == [[[grey, grey, grey, 255], [4, 4, 4, 0]]]


@pytest.mark.parametrize(
    ("orientation", "shown"),
    [
        (1, lambda a: a),
        (2, np.fliplr),
        (3, lambda a: a[::-1, ::-1]),
        (6, lambda a: np.rot90(a, -1)),
    ],
)
def test_a_photograph_is_upright(assets, orientation, shown):
    stored = np.uint8([[0, 50, 100], [150, 200, 250]]).repeat(8, 0).repeat(8, 1)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(assets.folder / "photo.jpg", exif=exif, quality=100)
    assert np.asarray(assets.image("photo"))[..., 0] == pytest.approx(shown(stored), abs=2)


def test_a_colour_profile_is_applied_unless_it_is_srgb_or_damaged(assets):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # Another name, and the red and blue primaries changed over.
    swapped = srgb.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    swapped = swapped.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    for name, profile, seen in ("a", srgb, RED), ("b", b"?" * 200, RED), ("c", swapped, BLUE):
        Image.new("RGBA", (1, 1), RED).save(assets.folder / f"{name}.png", icc_profile=profile)
        assert assets.image(name).getpixel((0, 0)) == pytest.approx(seen, abs=1)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("bat.PNG", "bat"),
        ("Bat.png", "bat"),
        ("Bat.png", "bat.png"),
        ("Foes/Cave/BAT.Png", "foes/cave/bat"),
        ("foes/bat.png", "foes\\bat"),
        ("cafe\N{COMBINING ACUTE ACCENT}.png", "Café"),
    ],
)
def test_a_file_is_found_whatever_its_case(assets, file, name):
    (assets.folder / file).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGBA", (1, 1), GREEN).save(assets.folder / file)
    assert assets.image(name).getpixel((0, 0)) == GREEN


def test_the_exact_name_wins_and_two_near_ones_are_refused(assets):
    Image.new("RGBA", (1, 1), GREEN).save(assets.folder / "HERO.png")
    if len(list(assets.folder.iterdir())) == 1:
        pytest.skip("this file system ignores case")
    assert assets.image("hero").getpixel((0, 0)) == RED
    with pytest.raises(ep.EcsphysError, match=r"could be HERO\.png or hero\.png"):
        assets.image("Hero")


def test_an_update_leaves_the_original_alone_and_can_be_taken_back(assets):
    mine = Image.new("RGBA", (2, 2), RED)
    assets.add("mine", mine)
    for name in "mine", "hero":
        assets.update(name, np.zeros((5, 5, 4), np.uint8), at=(-4, -4))
        assert assets.image(name).getpixel((0, 0)) == CLEAR != assets.image(name).getpixel((1, 0))
    assets.remove("hero")
    assert mine.getpixel((0, 0)) == assets.image("hero").getpixel((0, 0)) == RED
    for call, words in [
        (lambda: assets.update("mine", np.zeros((2, 2, 4))), "uint8.*not float64"),
        (lambda: assets.update("mine", "red"), "Pillow image or a numpy array"),
        (lambda: assets.update("nine", mine), "Did you mean 'mine'"),
        (lambda: assets.remove("hero"), "Unknown added asset 'hero'"),
    ]:
        with pytest.raises(ep.EcsphysError, match=words):
            call()


def test_an_outline_is_traced_from_the_image_as_it_is_drawn(assets):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGBA", (20, 10), RED).save(assets.folder / "tall.png", exif=exif)
    assert assets.image("tall").size == (10, 20)
    assert (_alpha(assets.path("tall.png")) == np.ones((20, 10))).all()


def test_a_maps_sixteen_bit_grey_image_is_grey(assets):
    Image.fromarray(np.uint16([[32768]])).save(assets.folder / "deep.png")
    assert MapImage(assets.path("deep.png")).load().getpixel((0, 0)) == (128, 128, 128, 255)
