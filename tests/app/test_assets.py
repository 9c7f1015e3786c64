import json

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep
from ecsphys.app.audio import Audio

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
