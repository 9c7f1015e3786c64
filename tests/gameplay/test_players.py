import json
import pickle
import random

import pytest

import ecsphys as ep
from ecsphys.gameplay.input import Input, begin_given_tick, held_state, restore_held

FIRE = {"fire": ["mouse_left", "pad_rt"]}


def tap(keys, name, pad=1):
    """Returns the numbers of the players who fired."""
    keys.tap(name, pad=pad)
    keys._advance()
    fired = [each.number for each in keys.players if each.pressed("fire")]
    keys._advance()
    return fired


def test_two_share_a_keyboard():
    keys = Input(FIRE, [{"fire": ["space"]}, {"fire": ["enter"]}])
    one, two = keys.players
    for name in ("w", "d", "left", "enter"):
        keys.press(name)
    keys._advance()
    assert one.stick() == pytest.approx((0.5**0.5, 0.5**0.5)) and two.stick() == (-1, 0)
    assert two.pressed("fire") and not one.held("fire") and not one.held("confirm")
    assert keys.arrivals == (one, two) and keys.pressed("confirm")
    assert one.keys("fire") == ("space", "pad_rt")


def test_arrows_that_are_spoken_for_stay_where_they_were_put():
    one, two = Input(None, [{"aim_up": ["up"]}, {"left": ["j"]}]).players
    assert "up" in one.keys("aim_up") and two.keys("up") == ("pad_up", "stick_up")


@pytest.mark.parametrize("seed", range(5))
def test_each_gamepad_moves_its_own_player(seed):
    chance, keys = random.Random(seed), Input(FIRE, 4)
    pads = chance.sample(range(1, 9), 4)
    assert [tap(keys, "pad_rt", pad) for pad in pads] == [[1], [2], [3], [4]]
    assert tap(keys, "pad_rt", 9) == []
    tilts = [(chance.uniform(0, 0.7), chance.uniform(0, 0.7)) for _ in pads]
    for pad, (x, y) in zip(pads, tilts, strict=True):
        keys.press("stick_right", x, pad=pad)
        keys.press("aim_down", y, pad=pad)
    keys._advance()
    assert [(each.stick().x, -each.stick("aim").y) for each in keys.players] == tilts
    assert keys.value("right") == max(x for x, _ in tilts)


def test_a_player_drops_out_with_the_gamepad_and_is_first_to_get_one_back():
    keys = Input(FIRE, 3)
    one, two, three = keys.players
    assert [tap(keys, "mouse_left"), tap(keys, "pad_rt", 1)] == [[1], [2]]
    keys.press("stick_left")
    keys._advance()
    keys.joining = False
    keys.disconnect(1)
    keys._advance()
    assert keys.departures == (two,) and not two.held("left") and not keys.held("left")
    assert tap(keys, "pad_rt", 4) == [2] and two.pad == 4
    # The lobby is closed, so another gamepad goes to the one who has none.
    assert tap(keys, "pad_rt", 5) == [1] and not three.joined and one.device == "gamepad"
    keys.disconnect(5)
    keys._advance()
    assert one.joined and keys.departures == ()


def test_a_seat_is_left_and_filled_by_the_game():
    keys = Input(FIRE, 2)
    one, two = keys.players
    two.join(pad=1)
    assert tap(keys, "pad_rt") == [2] and not one.joined
    two.leave()
    keys._advance()
    assert keys.departures == (two,) and tap(keys, "pad_rt") == [1]


def test_a_players_action_needs_no_device():
    keys = Input(FIRE, 2)
    keys.players[1].press("fire")
    keys._advance()
    assert [each.pressed("fire") for each in keys.players] == [False, True]
    assert keys.pressed("fire") and keys.pressed_key is None


def mash(keys, chance):
    name = chance.choice(["a", "left", "d", "space", "pad_a", "stick_up", "aim_left", "pad_rt"])
    keys.press(name, chance.choice([0, 0, 0.3, 1]))


def reading(controls):
    names = "left", "right", "up", "jump", "fire", "aim_left"
    return [(controls.value(n), controls.pressed(n), controls.released(n)) for n in names]


@pytest.mark.parametrize("seed", range(5))
def test_a_peer_that_is_sent_a_players_changes_reads_the_same(seed):
    chance, here, there = random.Random(seed), Input(FIRE, 1), Input(FIRE, 1)
    there.players[0].rebind("jump", "q")
    here.players[0].join(pad=1)
    there.players[0].join()
    for _ in range(200):
        mash(here, chance)
        here._advance()
        begin_given_tick(there, json.loads(json.dumps(here.players[0].changes)))
        assert reading(there.players[0]) == reading(here.players[0])


@pytest.mark.parametrize("seed", range(5))
def test_a_restored_input_has_the_same_future(seed):
    chance, keys, past = random.Random(seed), Input(FIRE, 2), []
    for _ in range(60):
        mash(keys, chance)
        keys._advance()
        past.append((held_state(keys), keys.changes, [reading(c) for c in (keys, *keys.players)]))
    for start in (0, 7, 30):
        restore_held(keys, pickle.loads(pickle.dumps(past[start][0])))
        assert [reading(each) for each in (keys, *keys.players)] == past[start][2]
        for state, changes, _ in past[start + 1 :]:
            begin_given_tick(keys, changes)
            assert held_state(keys) == state


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([("spacebar", 1, 0)], "Did you mean 'space'"),
        (["space"], "is .control, x, y."),
        ([("text", 10, 0)], "cannot be typed"),
        ([("a", 1, 0), ("a", 0, 0)], "next tick"),
    ],
)
def test_bad_changes_are_refused_and_change_nothing(changes, message):
    keys = Input()
    before = held_state(keys)
    with pytest.raises(ep.EcsphysError, match=message):
        begin_given_tick(keys, changes)
    assert (held_state(keys), keys.tick) == (before, 0)


@pytest.mark.parametrize("players", [17, -1, "two", {"fire": ["x"]}, [["x"]], [{"fire": ["xx"]}]])
def test_bad_players_are_refused(players):
    with pytest.raises(ep.EcsphysError):
        Input(None, players)
