import math

import pytest

import ecsphys as ep
from ecsphys_games.buggy import canyon, course, create
from ecsphys_games.buggy.race import TANK_SECONDS
from ecsphys_games.buggy.vehicle import WHEEL_RADIUS


@pytest.fixture
def play():
    with ep.Playtest(create()) as play:
        play.tap("enter")
        yield play


def put_buggy(play, x, above=1.3, angle=0.0):
    race = play.scene.state
    goal = ep.Vec2(x - race.canyon.origin, course.height(x) + above)
    parts = [place for _, place in play.world.query(ep.Transform, "buggy")]
    centre = race.buggy.place.position
    for place in parts:
        place.position = goal + (place.position - centre).rotated(angle)
        place.angle += angle
    return race


def test_the_autoplay_wins_at_the_first_attempt_and_stays_near_the_origin():
    with ep.Playtest(create()) as play:
        farthest, counts, worlds = [], [], set()

        class Watch:
            @ep.hookimpl
            def step_end(self, world):
                worlds.add(world)
                counts.append(world.count(ep.Transform))
                farthest.extend(abs(at.position.x) for _, at in world.query(ep.Transform, "head"))

        play.game.world_options = {"plugins": [Watch()]}
        assert play.autoplay()
        assert "You made it!" in play.texts
        assert len(worlds) == 1
        assert max(farthest) < canyon.SHIFT_AT + 5 < course.LENGTH / 4
        assert max(counts) < 250


def test_the_springs_take_a_drop_and_settle(play):
    buggy = put_buggy(play, 0, above=3).buggy
    travel = []
    for _ in range(180):
        play.run(0)
        travel.append(buggy.axles[0].translation)
    assert max(travel) > travel[-1] + 0.1
    assert travel[-1] == pytest.approx(travel[-20], abs=0.002)
    for wheel in buggy.wheels:
        assert wheel[ep.Transform].position.y == pytest.approx(WHEEL_RADIUS, abs=0.02)


def test_a_bridge_dips_under_a_parked_buggy_and_holds(play):
    gorge, plank = course.GORGES[0], play.scene.state.canyon.bridges[0][10]
    play.run(1)
    unloaded = plank[ep.Transform].position.y
    race = put_buggy(play, (gorge.start + gorge.end) / 2, above=0.3)
    play.run(4)
    assert unloaded - 1 < plank[ep.Transform].position.y < unloaded - 0.02
    assert race.buggy.place.position.y > plank[ep.Transform].position.y + 0.6
    assert play.scene.name == "drive"


def test_shifting_the_origin_does_not_show(play):
    race = put_buggy(play, canyon.SHIFT_AT - 30)
    play.game.input.press("right")
    play.until(lambda: race.distance > canyon.SHIFT_AT - 3, timeout=20)
    while race.distance < canyon.SHIFT_AT + 3:
        before = race.distance, play.scene.camera.to_screen(race.buggy.place.position)
        play.run(0)
        assert 0 < race.distance - before[0] < 0.5
        assert (play.scene.camera.to_screen(race.buggy.place.position) - before[1]).length < 12
    assert race.canyon.origin == pytest.approx(canyon.SHIFT_AT, abs=1)


@pytest.mark.parametrize(
    ("x", "above", "angle", "heading"),
    [(0, 3, math.pi, "Wipeout!"), (course.GORGES[3].start + 3.5, -1, 0, "Into the gorge!")],
)
def test_a_mishap_ends_the_drive(play, x, above, angle, heading):
    put_buggy(play, x, above, angle)
    play.until(lambda: play.scene.name == "lose", timeout=8)
    assert heading in play.texts
    assert not play.game.won
    play.tap("enter")
    assert (play.scene.name, round(play.scene.state.distance)) == ("drive", 0)


def test_standing_still_runs_the_tank_dry(play):
    play.run(TANK_SECONDS - 1)
    assert play.scene.name == "drive"
    play.run(3)
    assert "Out of fuel" in play.texts


def test_a_can_fills_the_tank_once(play):
    race = play.scene.state
    race.fuel = 0.1
    put_buggy(play, course.FUEL_CANS[0])
    play.run(0.2)
    assert race.fuel > 0.95
    assert play.world.count("fuel") == 0


def test_pause_stops_the_clock(play):
    race = play.scene.state
    play.hold("right", seconds=1)
    play.tap("escape")
    before = race.seconds, race.distance, race.fuel
    play.run(1)
    assert "Paused" in play.texts
    assert (race.seconds, race.distance, race.fuel) == before
