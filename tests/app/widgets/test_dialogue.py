import pytest

import ecsphys as ep
from ecsphys import ui

SPEECH = " ".join(f"word{i}" for i in range(70))


@ep.script
async def talk(scene):
    await ui.Dialogue("Halt!", speaker="Troll")
    answer = await ui.Dialogue(SPEECH, speaker="Troll", choices=["Pay", "Swim", "Fight"], speed=120)
    scene.world.spawn(answer)


def bridge(scene):
    scene.world.spawn("troll")
    scene.start(talk(scene))


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(bridge)) as play:
        yield play


def read_to_the_choices(play):
    """Returns the pages."""
    pages = []
    while "Pay" not in play.texts:
        pages.append(play.texts[-1])
        play.tap("confirm")
    return list(dict.fromkeys(pages))


def test_every_word_is_shown_and_then_the_choice_is_given(play):
    first, *pages = read_to_the_choices(play)
    assert first == "Halt!" and len(pages) > 1 and " ".join(pages).split() == SPEECH.split()
    play.tap("pad_down")
    play.tap("pad_a")
    assert play.world.count("Swim") == 1 and play.texts == []


def test_text_that_has_been_typed_out_needs_one_press(play):
    play.run(5 / 45 + 0.02)
    play.click((5, 5))
    assert "Halt!" not in play.texts


def test_the_game_hears_only_pause_and_not_the_press_that_closes_it(play):
    heard = []
    for name in ("jump", "confirm", "down", "mouse_left", "pause"):
        play.scene.on_press(name)(lambda name=name: heard.append(name))
    read_to_the_choices(play)
    for key in ("down", "escape", "space"):
        play.tap(key)
    assert heard == ["pause"]
    play.tap("space")
    assert heard == ["pause", "jump", "confirm"]


def test_an_open_dialogue_is_rewound(play):
    opening = play.scene.snapshot()
    read_to_the_choices(play)
    play.tap("up")
    choosing, texts = play.scene.snapshot(), play.texts
    play.use("Pay")
    for _ in range(2):
        play.scene.restore(choosing)
        assert play.texts == texts and not play.world.count("Pay")
        play.tap("confirm")
        assert play.world.count("Fight") == 1
    play.scene.restore(opening)
    assert play.texts == ["Troll", "Halt!"]
    play.use("Swim")
    assert play.world.count("Swim") == 1


def test_an_open_dialogue_is_saved(play, tmp_path):
    read_to_the_choices(play)
    play.tap("down")
    play.world.save(tmp_path / "slot")
    with ep.Playtest(ep.Game(lambda scene: scene.load_world(tmp_path / "slot"))) as later:
        assert later.texts == play.texts
        later.tap("confirm")
        assert later.world.count("Swim") == 1


def test_a_dialogue_goes_with_its_script_and_can_be_awaited_again():
    line, answers = ui.Dialogue("Again?", choices=["Yes", "No"]), []

    async def nag():
        while True:
            answers.append(await line)

    with ep.Playtest(ep.Game(lambda scene: scene.start(nag()))) as play:
        play.use("No")
        play.use("Yes")
        assert answers == ["No", "Yes"] and play.texts == ["Again?"]
        play.scene.state.cancel()
        assert play.texts == []
