"""Layout, focus and scrolling, and menus."""

import json
import os
import random
import runpy
from functools import partial
from pathlib import Path

import pytest

import ecsphys as ep
from ecsphys import ui

RECORDINGS = Path(__file__).parents[1] / "recordings"


def buttons(count, pressed):
    return [ui.Button(f"B{i}", partial(pressed.append, i)) for i in range(count)]


def layout_of(panel):
    return panel._lay_out(panel._surface())[1]


def test_the_arrows_walk_a_grid_and_wrap(show):
    play = show(ui.Grid(*buttons(8, []), columns=3), ui.Button("Back", print))
    walk = "right B1 down B4 right B5 right B3 left B5 down B7 down Back down B0 up Back tab B0"
    for key, label in zip(walk.split()[::2], walk.split()[1::2], strict=True):
        play.tap(key)
        assert play.scene.state.focus.label == label


def random_tree(chance, depth=0):
    if depth == 3 or (depth and chance.random() < 0.4):
        kinds = ui.Toggle, ui.Slider, ui.TextField, lambda text: ui.Label(text * 9)
        return chance.choice(kinds)("word ")
    kinds = ui.Row, ui.Column, partial(ui.Grid, columns=2), partial(ui.Scroll, height=150)
    return chance.choice(kinds)(
        *(random_tree(chance, depth + 1) for _ in range(chance.randint(1, 3)))
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("ECSPHYS_UI_SEEDS", "6"))))
def test_a_gamepad_reaches_every_widget_and_each_comes_into_sight(show, seed):
    play = show(random_tree(random.Random(seed)), ui.Button("Back", print), width=1200)
    panel = play.scene.state
    reached, fresh = {panel.focus}, [panel.focus]
    while fresh:
        start = fresh.pop()
        for key in ("pad_left", "pad_right", "pad_up", "pad_down"):
            panel.focus = start
            play.tap(key)
            spot = layout_of(panel).spots[panel.focus]
            assert spot.shows(spot.box.at()) and 0 < spot.box.at().y < 720
            fresh += {panel.focus} - reached
            reached.add(panel.focus)
    assert reached >= {each for each in layout_of(panel).spots if each._focusable}


def test_the_wheel_and_the_bar_scroll_and_what_is_hidden_cannot_be_clicked(show):
    pressed = []
    play = show(ui.Scroll(*buttons(30, pressed), height=3 * 66 - 14))
    play.click((640, 360))
    play.click((640, 360 - 2 * 66 + 20))
    play.game.input.move_mouse((640, 360))
    play.game.input.turn_wheel(-2 * 66 / 52)
    play.run(0)
    play.click((640, 360))
    assert pressed == [1, 3] and "B0" not in play.texts
    play.drag((640 + 280, 400), (700, 0))
    play.click((640, 360 - 66))
    assert pressed == [1, 3, 29]


def test_a_list_of_text_alone_scrolls_by_key(show):
    play = show(
        ui.Scroll(*(ui.Label(f"Line {i}") for i in range(12)), height=99), ui.Toggle("Agree")
    )
    assert "Line 11" not in play.texts
    while play.scene.state.focus.label != "Agree":
        play.tap("pad_down")
    assert "Line 11" in play.texts


def test_hidden_disabled_and_removed_widgets_lose_the_focus(show):
    pressed = []
    first, second, third, fourth = buttons(4, pressed)
    play = show(first, group := ui.Column(second), third, fourth)
    first.visible = group.enabled = False
    play.tap("confirm")
    play.scene.state.children.remove(third)
    play.tap("confirm")
    assert pressed == [2, 3] and play.texts == ["B1", "B3"]
    with pytest.raises(ep.EcsphysError, match="cannot have the focus"):
        play.scene.state.focus = second


def test_a_question_blocks_what_is_under_it_and_its_answer_does_not_fall_through():
    def title(scene):
        def ask():
            asked.append(ui.Panel(scene, ui.Button("No", close), on_back=close))

        def close():
            asked[-1].close()

        scene.menu("", {"Quit": ask}, position=(200, 100))
        return asked

    asked = []
    with ep.Playtest(ep.Game(title)) as play:
        for answer in ("enter", "pad_b"):
            play.tap("enter")
            play.click((200, 100))
            play.tap(answer)
        assert len(asked) == 2 and play.texts == ["Quit"]


def test_each_player_works_a_panel_of_their_own():
    def lobby(scene):
        picks = [ui.Choice("Hero", range(5)) for _ in scene.input.players]
        for player, pick in zip(scene.input.players, picks, strict=True):
            ui.Panel(scene, pick, player=player, anchor=("left", "right")[player.number - 1])
        return picks

    with ep.Playtest(ep.Game(lobby, players=[{}, {"confirm": ["enter"]}])) as play:
        play.tap("d")
        play.tap("left")
        play.tap("enter")
        play.tap("enter")
        play.tap("pad_right", pad=3)
        play.tap("pad_right", pad=2)
        assert [pick.value for pick in play.scene.state] == [2, 2]


def test_a_toolbar_answers_to_the_mouse_and_its_shortcuts_alone(show):
    pressed = []
    play = show(
        ui.Button("Build", lambda: pressed.append(1), key="b"), modal=False, anchor="bottom"
    )
    play.tap("confirm")
    assert not pressed
    play.tap("b")
    play.use("Build")
    assert pressed == [1, 1]
    assert play.scene.state.covers(play.game.input.mouse) and not play.scene.state.covers(
        (640, 360)
    )


def test_no_rebinding_locks_a_player_out(show):
    play = show(*buttons(3, pressed := []))
    play.game.input.rebind("up", "down")
    play.game.input.rebind("confirm", "x")
    for key in ("down", "enter", "x"):
        play.tap(key)
    assert pressed == [1, 1]


@pytest.mark.parametrize(("count", "size"), [(12, (1280, 720)), (20, (320, 180))])
def test_a_long_menu_scrolls(count, size):
    pressed = []
    entries = {f"Level {i}": partial(pressed.append, i) for i in range(count)}
    with ep.Playtest(ep.Game(lambda scene: scene.menu("Levels", entries), size=size)) as play:
        assert "Levels" in play.texts and f"Level {count - 1}" not in play.texts
        play.tap("up")
        assert f"Level {count - 1}" in play.texts and "Level 0" not in play.texts
        for label in entries:
            play.use(label)
            assert 0 < play.game.input.mouse.y < size[1]
        assert pressed == list(range(count)) and play.scene.state.selected == count - 1


def test_release_1s_recording_of_menus_presses_the_same_buttons(tmp_path):
    create = runpy.run_path(RECORDINGS / "menus.py")["create"]
    expected = json.loads((RECORDINGS / "menus-1-presses.json").read_bytes())
    with ep.Playtest(create(), replay=RECORDINGS / "menus-1.json") as play:
        assert play.scene.state == expected and len(expected) > 100
        play.recording.save(tmp_path / "again.json")
    with ep.Playtest(create(), replay=tmp_path / "again.json") as play:
        assert play.scene.state == expected


def test_the_theme_colours_and_sounds_every_panel(show, opengl):
    play = show(*buttons(2, []), size=(320, 180))
    play.game.assets.add("tick", ep.Sound.tone(440, 0.01))
    play.game.theme = ui.Theme(accent="#00ff00", face="#0000ff", move_sound="tick")
    play.tap("down")
    picture = play.screenshot()
    assert [picture.getpixel((110, y))[:3] for y in (82, 98)] == [(0, 0, 255), (0, 255, 0)]
    assert play.sounds == ["tick"]
