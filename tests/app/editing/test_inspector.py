import sys
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest
from pytest import approx

import ecsphys as ep
from ecsphys.app.editing import history
from ecsphys.app.editing.host import Host
from ecsphys.app.session import Session
from ecsphys_games import platformer


@dataclass
class Stats:
    hops: int = 0
    power: float = 4.0
    angry: bool = False
    purse: dict = field(default_factory=lambda: {"gold": 3})


@ep.script
async def blink(stats):
    while True:
        await ep.wait.seconds(1)
        stats.purse["gold"] += 1


def level(scene):
    scene.world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(400, 2)), "ground")
    body, stats = ep.RigidBody(fixed_rotation=True), Stats()
    hero = scene.world.spawn(ep.Transform((0, 0.5)), body, ep.Collider(ep.Box(1, 1)), stats, "hero")
    scene.start(blink(stats))

    @scene.system
    def steer(scene, dt):
        body.apply_force((9 * scene.input.axis("left", "right"), 0))
        if scene.input.pressed("jump") or scene.input.pressed("mouse_left"):
            stats.hops += 1
            body.velocity = scene.game.random.random(), stats.power

    return hero


@pytest.fixture
def start(make_person, monkeypatch):
    # On a busy machine, moments would be further apart.
    monkeypatch.setattr(history, "_MOST_SHARE", float("inf"))
    with ExitStack() as stack:

        def start(game=None):
            host = Host(
                stack.enter_context(Session(game or ep.Game(level), isolated=True, record=True))
            )
            stack.callback(host.close_inspector)
            return make_person(host)

        yield start


def state(person):
    game = person.host.game
    return person.host.session.state_hash(), game.time, repr(game.scenes[0].state[Stats])


def play_a_while(person):
    """Returns the state after each tick."""
    states = {}
    for tick in range(1, 121):
        if tick % 25 in (3, 9):
            person.set("space" if tick < 50 or tick > 100 else "right", float(tick % 25 == 3))
        person.frames()
        states[tick] = state(person)
    return states


def select(person, entity):
    person.click(person.host.game.scenes[0].camera.to_screen(entity[ep.Transform].position))
    assert person.host.inspector.selected is entity


def type_into(person, label, text, index=0):
    boxes = [box for box in person.host.inspector._boxes if box._field.label == label]
    boxes[index].widget.label = "this"
    person.use("this", text)
    boxes[index].widget.label = ""


def test_it_pauses_steps_and_resumes(start):
    person = start()
    session = person.host.session
    person.frames(10)
    person.tap("f12")
    person.frames(10)
    assert session.ticks == 10
    person.use("Step")
    person.tap("f8")
    assert session.ticks == 12
    person.tap("f12")
    assert session.ticks == 14 and person.host.inspector is None


def test_a_key_that_is_let_go_while_paused_does_not_stick(start):
    person = start()
    person.set("right", 1.0)
    person.tap("f12")
    person.tap("f8")
    assert person.host.game.input.held("right")
    person.set("right", 0.0)
    person.tap("space")
    person.tap("f12")
    assert (
        not person.host.game.input.held("right") and person.host.game.scene.state[Stats].hops == 0
    )


def test_looking_back_shows_the_past_and_changes_nothing(start):
    person, twin = start(), start()
    states = play_a_while(person)
    person.tap("f12")
    for seconds in (-1.5, -0.2, -9, -0.7):
        person.host.inspector.seconds = seconds
        tick = person.host.history.shown.tick
        assert tick == approx(max(120 + 60 * seconds, 1), abs=3)
        assert state(person)[::2] == states[tick][::2]
        person.frames()
    person.host.inspector.seconds = 0
    person.tap("f12")
    play_a_while(twin)
    twin.frames(2)
    assert play_a_while(person) == play_a_while(twin)


def test_it_keeps_ten_seconds(start):
    person = start()
    for _ in range(800):
        person.host.session.tick()
    person.tap("f12")
    person.host.inspector.seconds = -10
    assert person.host.inspector.seconds == approx(-10, abs=0.11)
    assert len(person.host.history.moments) <= 101 and len(person.host.history.inputs) <= 606


def test_steps_from_the_past_do_what_happened_and_can_be_taken_back(start):
    person = start()
    states = play_a_while(person)
    person.tap("f12")
    person.host.inspector.seconds = -1.7
    first = person.host.history.shown.tick
    for tick in range(first + 1, first + 50):
        person.host.inspector.step()
        assert state(person) == states[tick]
    person.tap("f7")
    assert state(person)[::2] == states[tick - 1][::2]


def test_a_game_that_goes_on_from_the_past_still_replays(start):
    person = start()
    play_a_while(person)
    person.host.game.push(lambda scene: None)
    person.frames(5)
    person.tap("f12")
    person.host.inspector.seconds = -1.03  # "right" was held then
    person.tap("f12")
    assert len(person.host.game.scenes) == 1 and person.host.session.ticks < 70
    assert not person.host.game.input.held("right")
    play_a_while(person)
    with ep.Playtest(ep.Game(level), person.host.session.recording) as again:
        assert again.world.state_hash() == person.host.game.scene.world.state_hash()
        assert again.scene.state[Stats] == person.host.game.scene.state[Stats]


def test_an_unmarked_script_survives_a_look_at_the_past(start):
    person, ended = start(), []
    scene = person.host.game.scene

    async def plain():
        late = scene.world.spawn(ep.Transform((3, 3)))
        scene.hud(lambda canvas: canvas.text(late[ep.Transform].position, (9, 9)))
        await ep.wait.seconds(1)
        ended.append(late.alive)

    person.frames(30)
    scene.start(plain())
    person.frames(30)
    person.tap("f12")
    person.host.inspector.seconds = -0.9
    assert not any("plain" in text for text in person.texts)
    person.host.inspector.seconds = -0.2
    assert any("only to look at" in text and "plain" in text for text in person.texts)
    person.tap("f12")
    assert person.host.session.ticks == 62
    person.frames(30)
    assert ended == [True]


def test_a_click_reads_an_entity_and_the_game_does_not_hear_it(start):
    person = start()
    hero = person.host.game.scene.state
    person.tap("f12")
    person.use("Resume")
    select(person, hero)
    assert {"Entity 2   hero", "power", "4", "purse[gold]", "RigidBody"} <= set(person.texts)
    assert hero[Stats].hops == 0 and "velocity" not in person.texts
    person.use("RigidBody")
    assert "velocity" in person.texts
    hero.despawn()
    person.host.inspector.paused = True
    assert "That entity is not there now." in person.texts


def test_numbers_are_edited_and_bad_ones_explained(start):
    person = start()
    hero = person.host.game.scene.state
    person.tap("f12")
    select(person, hero)
    type_into(person, "position", "2.5", 1)
    type_into(person, "purse[gold]", "70")
    assert hero[ep.Transform].position == (0, 2.5) and repr(hero[Stats].purse) == "{'gold': 70}"
    type_into(person, "power", "lots")
    assert "'lots' is not a number." in person.texts and hero[Stats].power == 4
    person.use("Collider")
    type_into(person, "friction", "-1")
    assert "friction" in person.host.inspector.message and hero[ep.Collider].friction > 0


def test_scripts_are_listed_with_their_lines(start):
    person = start()
    person.tap("f12")
    line = blink.__code__.co_firstlineno + 3
    assert {f"blink   test_inspector.py:{line}", "await ep.wait.seconds(1)"} <= set(person.texts)


def test_every_component_of_a_real_game_can_be_read(start):
    person = start(platformer.create())
    person.tap("enter")
    person.tap("f12")
    inspector, world = person.host.inspector, person.host.game.scene.world
    before = world.state_hash()
    kinds = {type(part): entity for entity in world.entities for part in entity.components}
    for kind, inspector.selected in kinds.items():
        inspector._unfolded = {type(each): type(each) is kind for each in kinds[kind].components}
        person.frames()
    assert len(kinds) > 10 and world.state_hash() == before


def test_a_shipped_game_has_none_and_takes_no_snapshots(start, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "frozen", True, raising=False)
        game = ep.Game(level)
    person = start(game)
    person.tap("f12")
    person.frames(20)
    assert person.host.inspector is None and not person.host.history.moments


def test_f3_shows_the_frame_rate(start):
    person = start()
    person.tap("f3")
    assert "60 fps" in person.texts and "shapes" in person.host.game.debug
