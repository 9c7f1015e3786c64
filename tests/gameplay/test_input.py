import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ecsphys as ep
from ecsphys.gameplay.input import Change, Input, release_all
from ecsphys.gameplay.recording import Recording


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=20))
def test_no_press_is_lost_or_doubled_at_any_frame_rate(frames):
    keys, presses, releases = Input(), 0, 0
    taps = sum(taps for taps, _ in frames)
    for count, ticks in [*frames, (0, 2 * taps)]:
        for _ in range(count):
            keys.tap("space")
        for _ in range(ticks):
            keys._advance()
            presses += keys.pressed("jump")
            releases += keys.released("jump")
    assert presses == releases == taps


def test_a_tap_within_one_frame_is_held_for_one_tick():
    keys = Input()
    keys.tap("a")
    held = []
    for _ in range(3):
        keys._advance()
        held.append(keys.held("left"))
    assert held == [True, False, False]


def test_a_click_is_seen_where_it_happened():
    keys = Input()
    keys.move_mouse((10, 20))
    keys.press("mouse_left")
    keys.move_mouse((300, 400))
    keys.release("mouse_left")
    keys.move_mouse((0, 0))
    keys._advance()
    assert keys.pressed("mouse_left") and keys.mouse == (10, 20)
    keys._advance()
    assert keys.released("mouse_left") and keys.mouse == (300, 400)


def test_an_action_is_held_until_its_last_key_comes_up():
    keys = Input({"fire": ["x", "shift"]})
    keys.press("x")
    keys.press("right_shift")
    keys._advance()
    keys.release("x")
    keys._advance()
    assert keys.held("fire") and not keys.released("fire")
    release_all(keys)
    keys._advance()
    assert keys.released("fire")


def test_a_stick_gives_an_analogue_axis():
    keys = Input()
    keys.press("stick_left", 0.3)
    keys._advance()
    assert keys.axis("left", "right") == -0.3
    assert not keys.held("left")


def test_scrolling_adds_up_for_one_tick():
    keys = Input()
    keys.turn_wheel(1)
    keys.turn_wheel(2)
    keys._advance()
    assert keys.scroll == 3
    keys._advance()
    assert keys.scroll == 0


@pytest.mark.parametrize("which", ["move", "aim"])
@pytest.mark.parametrize("seated", [False, True])
def test_a_stick_reads_as_it_was_last_moved(which, seated):
    keys = Input(players=2)
    hand = keys.players[1] if seated else keys
    for vector, read in [((0.6, -0.2),) * 2, ((-3, 4), (-0.6, 0.8)), ((0, 0),) * 2]:
        hand.move_stick((0.1, 0.1), which)
        hand.move_stick(vector, which)
        keys._advance()
        keys._advance()
        assert hand.stick(which) == pytest.approx(read)


def test_text_keeps_its_order_about_a_backspace():
    keys = Input()
    keys.type_text("aé")
    keys.press("backspace")
    keys.type_text("Ж")
    keys._advance()
    assert keys.text == "aé" and keys.pressed("backspace")
    keys._advance()
    assert keys.text == "Ж"


def test_a_prompt_names_the_device_last_used():
    keys = Input()
    assert (keys.caption("jump"), keys.caption("place_comma")) == ("Space", ",")
    keys.press("pad_x")
    keys._advance()
    assert (keys.caption("jump"), keys.caption("up"), keys.caption("q")) == ("A", "D-pad ↑", "")


def test_misspelt_names_get_a_suggestion():
    with pytest.raises(ep.EcsphysError, match="Did you mean 'jump'"):
        Input().held("jmup")
    with pytest.raises(ep.EcsphysError, match="Did you mean 'space'"):
        Input({"fire": ["spacebar"]})


def test_a_recording_survives_its_file(tmp_path):
    recording = Recording("Game", 7, 90, {3: [Change("mouse", 0.1 + 0.2, 5), Change("a", 1)]}, "f")
    recording.save(tmp_path / "run.json")
    assert Recording.load(tmp_path / "run.json") == recording


@pytest.mark.parametrize("content", ["", "[]", '{"format": "other"}'])
def test_another_file_is_not_taken_for_a_recording(tmp_path, content):
    (tmp_path / "run.json").write_text(content)
    with pytest.raises(ep.EcsphysError, match="as a recording"):
        Recording.load(tmp_path / "run.json")
