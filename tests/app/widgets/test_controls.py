"""Each widget, by mouse, keyboard and gamepad."""

from types import SimpleNamespace

import pytest

import ecsphys as ep
from ecsphys import ui

DEVICES = pytest.mark.parametrize(
    ("down", "left", "right", "press"),
    [
        ("down", "left", "right", "enter"),
        ("s", "a", "d", "space"),
        ("pad_down", "pad_left", "pad_right", "pad_a"),
        ("stick_down", "stick_left", "stick_right", "pad_a"),
    ],
)


def taps(play, *keys):
    for key in keys:
        play.tap(key)


@DEVICES
def test_every_device_works_every_value(show, down, left, right, press):
    heard = []
    play = show(
        ui.Label("Not for the focus"),
        ui.Toggle("Blood", on_change=heard.append),
        ui.Slider("Lives", 3, low=1, high=4, step=1, on_change=heard.append),
        ui.Choice("Pace", {"Slow": 0.5, "Usual": 1, "Fast": 2}, on_change=heard.append),
        ui.Button("Go", lambda: heard.append("go")),
    )
    taps(play, press, down, right, right, left, down, left, right, press, down, press)
    assert heard == [True, 4, 3, 2, 0.5, 1, "go"] and type(heard[1]) is int
    assert {"Not for the focus", "Blood", "3", "Usual", "Go"} <= set(play.texts)


@pytest.mark.parametrize("size", [(320, 180), (600, 1000), (3000, 900)])
def test_a_playtest_works_widgets_by_label_and_that_replays(size):
    def create():
        def options(scene):
            kept = scene.game.preferences
            ui.Panel(
                scene,
                ui.Scroll(
                    *(ui.Toggle(f"T{i}", link=(kept, f"t{i}")) for i in range(9)), height=200
                ),
                *(ui.Slider(f"S{i}", link=(kept, f"s{i}")) for i in range(20)),
                ui.Choice("Level", ["a", "b", "c"], link=(kept, "level")),
                ui.TextField("Name", "Ada", link=(kept, "name")),
                ui.KeyBinding("Jump", "jump"),
            )

        return ep.Game(options, size=size)

    wanted = {"Name": "Зоя", "T8": True, "S19": 1, "S0": 0.35, "T0": True, "Level": "c"}
    with ep.Playtest(create()) as play:
        before = dict(play.game.preferences)
        for label, value in wanted.items():
            assert play.use(label, value).value == value
        play.use("Jump", "left")
        recording, kept = play.recording, play.game.preferences
    assert kept == before | {label.lower(): value for label, value in wanted.items()}
    with ep.Playtest(create(), replay=recording) as again:
        assert again.game.preferences == kept and again.game.input.keys("jump") == ("left", "pad_a")


def test_an_autoplay_works_a_widget_and_a_menu():
    def title(scene):
        scene.menu("Title", {"Quit": scene.game.quit, "Options": lambda: scene.game.push(options)})

    def options(scene):
        ui.Panel(scene, ui.Toggle("Win", link=(scene.game, "won")))

    async def autoplay(game):
        await ui.use(game, "Options")
        await ui.use(game, "Win", True)

    with ep.Playtest(ep.Game(title, autoplay=autoplay)) as play:
        assert play.autoplay(timeout=1)


def test_what_a_player_could_not_do_is_refused(show):
    play = show(
        off := ui.Button("Off", print), ui.Slider("Music"), *[ui.Toggle("Twin") for _ in "ab"]
    )
    off.enabled = False
    for arguments, message in [
        (["Musik"], "Did you mean 'Music'"),
        (["Off"], "not enabled"),
        (["Music", 0.33], "nearest is 0.35"),
        (["Music", 2], "nearest is 1"),
        (["Twin"], "index=0"),
    ]:
        with pytest.raises(ep.EcsphysError, match=message):
            play.use(*arguments)
    assert play.use("Twin", index=1) is play.scene.state.children[3]


@pytest.mark.parametrize(
    ("low", "high", "step", "notches"),
    [(0, 0.4, 0.1, [0, 0.1, 0.2, 0.3, 0.4]), (0, 10, 4, [0, 4, 8, 10]), (-1, 8, 4, [-1, 3, 7, 8])],
)
def test_a_slider_stops_at_every_notch_and_at_both_ends(show, low, high, step, notches):
    seen = [low]
    play = show(ui.Slider("S", low=low, high=high, step=step, on_change=seen.append))
    play.hold("right", seconds=1)
    play.hold("left", seconds=1)
    assert seen == notches + notches[-2::-1]


def test_a_slider_follows_a_drag_beyond_its_row(show):
    play = show(slider := ui.Slider("Music"), other := ui.Slider("Effects"))
    play.use("Music", 0.5)
    play.drag(play.game.input.mouse, (1200, 325))
    assert (slider.value, other.value) == (1, 0)


def test_a_link_shows_what_the_game_sets_and_survives_a_stale_value(show):
    hero, kept = SimpleNamespace(speed=0.5), {"level": "Nightmare"}
    play = show(
        ui.Slider("Speed", link=(hero, "speed")), ui.Choice("", ["a", "b"], link=(kept, "level"))
    )
    hero.speed = 0.8
    assert {"80%", "a"} <= set(play.texts)


def test_a_text_field_edits_and_the_game_hears_nothing(show):
    done, heard = [], []
    play = show(field := ui.TextField("Name", "Bo", max_length=6, on_submit=done.append))
    play.scene.on_press("pause")(lambda: heard.append("pause"))
    play.tap("enter")
    play.game.input.type_text("e\N{COMBINING ACUTE ACCENT}p")
    taps(play, "p", "space", "left", "backspace", "home", "delete")
    assert field.value == "op"
    play.game.input.type_text("Lollipop")
    play.tap("enter")
    assert done == ["Lollop"]
    play.tap("enter")
    play.hold("backspace", seconds=1)
    assert field.value == ""
    play.tap("escape")
    assert field.value == "Lollop" and not heard
    play.tap("escape")
    assert heard == ["pause"]


def test_a_gamepad_spells_a_name(show):
    play = show(field := ui.TextField("Name", editing=True))
    taps(
        play, "pad_up", "pad_up", "pad_right", "pad_up", "pad_up", "pad_down", "pad_right", "pad_x"
    )
    taps(play, "pad_a", "pad_up")
    assert field.value == "Bb"


def test_a_click_elsewhere_ends_the_editing_and_counts(show):
    play = show(field := ui.TextField("Name", editing=True), toggle := ui.Toggle("Other"))
    play.game.input.type_text("Al")
    play.use("Other")
    play.game.input.type_text("x")
    play.run(0)
    assert (field.value, toggle.value) == ("Al", True)


def test_a_binding_takes_the_next_key_and_swaps_with_its_owner(show):
    play = show(ui.KeyBinding("Jump", "jump"), ui.KeyBinding("Pause", "pause"))
    keys = play.game.input
    taps(play, "pad_a", "pad_start")
    assert keys.keys("jump") == ("space", "pad_start")
    assert keys.keys("pause") == ("escape", "place_p", "pad_a")
    taps(play, "enter", "p")
    assert keys.keys("jump") == ("place_p", "pad_start")
    assert keys.keys("pause") == ("space", "escape", "pad_a")
    taps(play, "enter", "escape", "x")
    play.tap("enter")
    assert "Press a key…" in play.texts
    play.run(5)
    play.tap("x")
    assert keys.keys("jump") == ("place_p", "pad_start") and {"P", "Start"} <= set(play.texts)


def test_players_swap_keys_but_not_buttons():
    def options(scene):
        rows = [ui.KeyBinding("Fire", "fire", player=each) for each in scene.input.players]
        ui.Panel(scene, *rows)

    own = [{"fire": ["f", "pad_x"]}, {"fire": ["l", "pad_y"]}]
    with ep.Playtest(ep.Game(options, players=own)) as play:
        play.use("Fire", "f", index=1)
        play.use("Fire", "pad_x", index=1)
        assert [each.keys("fire") for each in play.game.input.players] == [
            ("l", "pad_x"),
            ("place_f", "pad_x"),
        ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ui.Button("Go", "start"), "plain function"),
        (lambda: ui.Toggle("On", on_change=lambda: None), r"must take \(value\)"),
        (lambda: ui.Slider("S", low=1, high=1), "low below high"),
        (lambda: ui.Slider("S", link=(SimpleNamespace(volume=1), "volum")), "mean 'volume'"),
        (lambda: ui.Choice("C", "abc"), "list or a dict"),
        (lambda: ui.Choice("C", ["a"], "b"), "one of"),
        (lambda: ui.Row([ui.Label("a")]), "spread a list"),
        (lambda: ui.Label("a", align="middle"), "align"),
        (lambda: ui.KeyBinding("Jump", "jmup"), "mean 'jump'"),
        (lambda: ui.Button("Go", print, key="spacebar"), "mean 'space'"),
        (lambda: ui.Theme(accent="golden"), "accent"),
    ],
)
def test_a_mistake_is_named_at_once(show, make, message):
    with pytest.raises(ep.EcsphysError, match=message):
        show(make())


@pytest.mark.parametrize(("width", "texts"), [(640, {"F5", "Save"}), (150, {"Save"})])
def test_a_narrow_button_keeps_its_label_and_drops_its_shortcut(show, width, texts):
    assert set(show(ui.Button("Save", print, key="f5"), width=width).texts) == texts
