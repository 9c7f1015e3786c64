import json

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep

ART = np.random.default_rng(0).integers(1, 256, (40, 40, 4), np.uint8)


def box(*numbers):
    return dict(zip("xywh"[-len(numbers) :], numbers, strict=True))


def cell(index, **more):
    return {"frame": box(index, 0, 1, 1), **more}


@pytest.fixture
def assets(tmp_path):
    Image.fromarray(ART).save(tmp_path / "art.png")
    Image.fromarray(ART[::-1]).save(tmp_path / "more.png")
    return ep.Assets(tmp_path)


def write(assets, frames, name="art.json", extra=(), **meta):
    data = {"frames": frames, "meta": {"image": "art.png", **meta}, **dict(extra)}
    (assets.folder / name).write_text(json.dumps(data))
    return name


def columns(assets, names, art=ART):
    """Which cell of the sheet each name shows."""
    cells = [tuple(pixel) for pixel in art[0].tolist()]
    return [cells.index(assets.image(name).getpixel((0, 0))) for name in names]


@pytest.mark.parametrize("padding", [0, 1, 3])
@pytest.mark.parametrize("rotated", [False, True])
def test_art_lands_where_it_was_before_it_was_trimmed_and_padded(assets, padding, rotated):
    frame = {
        "frame": box(2, 5, 17 + 2 * padding, 23 + 2 * padding),
        "rotated": rotated,
        "spriteSourceSize": box(4, 4, 17, 23),
        "sourceSize": box(32, 30),
    }
    (name,) = assets.atlas(write(assets, {"hero 0.aseprite": frame}))
    packed, expected = ART[5 + padding :, 2 + padding :], np.zeros((30, 32, 4))
    expected[4:27, 4:21] = np.rot90(packed[:17, :23]) if rotated else packed[:23, :17]
    assert (np.asarray(assets.image(name)) == expected).all()


@pytest.mark.parametrize(
    ("direction", "repeat", "order"),
    [
        # As the .ase specification describes a tag's direction and repeat.
        ("forward", None, [1, 2, 3]),
        ("reverse", None, [3, 2, 1]),
        ("pingpong", None, [1, 2, 3, 2]),
        ("pingpong_reverse", None, [3, 2, 1, 2]),
        ("forward", "1", [1, 2, 3]),
        ("reverse", "2", [3, 2, 1, 3, 2, 1]),
        ("pingpong", "1", [1, 2, 3]),
        ("pingpong", "2", [1, 2, 3, 2, 1]),
        ("pingpong_reverse", "3", [3, 2, 1, 2, 3, 2, 1]),
    ],
)
def test_a_tag_becomes_a_clip_with_its_direction_and_times(assets, direction, repeat, order):
    tag = {"name": "run", "from": 1, "to": 3, "direction": direction}
    frames = {f"hero {n}.ase": cell(n, duration=50 * (n + 1)) for n in range(5)}
    name = write(assets, frames, frameTags=[tag | ({"repeat": repeat} if repeat else {})])
    clip = assets.clips(name)["run"]
    assert columns(assets, clip) == order
    assert clip.durations == pytest.approx([0.05 * (n + 1) for n in order])
    assert clip.loop == (repeat is None)


def test_a_sheet_without_tags_is_one_clip(assets):
    name = write(assets, {str(n): cell(n, duration=100) for n in range(3)}, frameTags=[])
    assert columns(assets, assets.clips(name)["art"]) == [0, 1, 2]


def test_texturepackers_animations_are_listed_or_numbered(assets):
    frames = {"walk_10.png": cell(0), "walk_9.png": cell(1), "idle/1.png": cell(2), "sky": cell(3)}
    found = assets.clips(write(assets, frames))
    assert {name: columns(assets, clip) for name, clip in found.items()} == {
        "walk": [1, 0],
        "idle": [2],
    }
    listed = {"animations": {"day": ["sky", "walk_9.png"]}}
    ((name, clip),) = assets.clips(write(assets, frames, extra=listed)).items()
    assert (name, columns(assets, clip), clip.durations) == ("day", [3, 1], ())


@pytest.mark.parametrize("form", ["hash", "array"])
def test_frames_that_share_a_name_stay_apart(assets, form):
    names = ["a.png", "a.png", "a (2)", "a.jpg"]
    write(assets, [cell(n, filename=name) for n, name in enumerate(names)])
    if form == "hash":
        pairs = ", ".join(f'"{name}": {json.dumps(cell(n))}' for n, name in enumerate(names))
        (assets.folder / "art.json").write_text(f'{{"frames": {{{pairs}}}}}')
    found = assets.atlas("art.json")
    assert found == ["a", "a (3)", "a (2)", "a (4)"] and columns(assets, found) == [0, 1, 2, 3]


def test_clips_of_two_atlases_with_the_same_frame_names_stay_apart(assets):
    hero = assets.clips(write(assets, {"0": cell(5, duration=90)}, "hero.json"))["hero"]
    bat = assets.clips(write(assets, {"0": cell(7, duration=90)}, "bat.json"))["bat"]
    assert columns(assets, [*hero, *bat]) == [5, 7]


@pytest.mark.parametrize("form", ["textures", "related"])
def test_every_page_is_read(assets, form):
    write(assets, {"b": cell(2)}, "more.json", image="more.png", related_multi_packs=["art.json"])
    write(assets, {"a": cell(1)}, related_multi_packs=["more.json"])
    if form == "textures":
        pages = [
            {"image": "art.png", "frames": [cell(1, filename="a")]},
            {"image": "more.png", "frames": [cell(2, filename="b")]},
        ]
        (assets.folder / "art.json").write_text(json.dumps({"textures": pages, "meta": {}}))
    assert assets.atlas("art.json") == ["a", "b"]
    assert (columns(assets, "a"), columns(assets, "b", ART[::-1])) == ([1], [2])


def test_a_missing_page_is_warned_of(assets):
    with pytest.warns(ep.EcsphysWarning, match="gone.json"):
        assert assets.atlas(write(assets, {"a": cell(0)}, related_multi_packs=["gone.json"]))


@pytest.mark.parametrize("image", ["C:\\Users\\me\\art.png", "/home/me/art.png", "Art.PNG", None])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sheet_is_found_however_the_file_was_saved(assets, image, encoding):
    data = {"frames": {"é": cell(3)}, "meta": {"image": image}}
    (assets.folder / "art.json").write_text(json.dumps(data, ensure_ascii=False), encoding)
    assert assets.atlas("art.json") == ["é"] and columns(assets, "é") == [3]


def test_a_slices_pivot_holds_from_its_frame_on(assets):
    frames = {name: {"frame": box(0, 0, 20, 10)} for name in "abcd"}
    keys = [
        {"frame": 1, "bounds": box(2, 4, 9, 6), "pivot": {"x": 3, "y": 6}},
        {"frame": 3, "bounds": box(0, 0, 9, 6), "pivot": {"x": 0, "y": 0}},
    ]
    slices = [{"name": "hit", "keys": [{"frame": 0, "bounds": box(0, 0, 1, 1)}]}]
    names = assets.atlas(write(assets, frames, slices=[*slices, {"name": "feet", "keys": keys}]))
    pivots = [assets._images.picture(name).pivot for name in names]
    assert pivots == [(0, 0), (0.25, 0.5), (0.25, 0.5), (0.5, -0.5)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "Expecting value"),
        ("[1]", "needs 'frames'"),
        ('{"frames": {"a": {}}}', "the frame 'a' lacks 'frame'"),
        ('{"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 1e9, "h": 1}}}}', "at most 16384"),
        ('{"frames": [], "meta": {"frameTags": [{"name": "run", "from": 0, "to": 3}]}}', "'run'"),
    ],
)
def test_a_bad_atlas_is_named_with_its_fault(assets, text, words):
    (assets.folder / "bad.json").write_text(text)
    with pytest.raises(ep.EcsphysError, match=f"bad.json is not a JSON atlas.*{words}"):
        assets.clips("bad.json")


def test_tags_on_a_sheet_of_several_sprites_are_warned_of(assets):
    tags = [{"name": "run", "from": 0, "to": 0}]
    one = {"fox #run 0.aseprite": cell(0), "fox #sit 0.aseprite": cell(1)}
    assert assets.clips(write(assets, one, frameTags=tags))
    two = {"fox 0.aseprite": cell(0), "bat 0.aseprite": cell(1)}
    with pytest.warns(ep.EcsphysWarning, match="several sprites or layers, such as 'bat' and"):
        assets.clips(write(assets, two, frameTags=tags))


def test_tags_keep_their_frames_when_a_formatter_has_sorted_the_keys(assets):
    frames = {f"hero {n}.aseprite": cell(n, duration=100) for n in range(12)}
    tags = [{"name": "run", "from": 1, "to": 3}]
    name = write(assets, dict(sorted(frames.items())), frameTags=tags)
    assert columns(assets, assets.clips(name)["run"]) == [1, 2, 3]
