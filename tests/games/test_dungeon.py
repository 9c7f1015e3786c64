import math
import os
from random import Random

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys_games.dungeon import create, foes, halls, plan, queen, screens, things
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.things import Health, place, save_file

# For more whole runs of the autoplay, each in another dungeon.
RUNS = int(os.environ.get("ECSPHYS_DUNGEON_RUNS", "1"))


def begin(play):
    play.game.switch(screens.level)
    play.run(0.7)
    play.use("Leave it to me")
    return play.scene.state


@pytest.fixture
def play(tmp_path):
    with ep.Playtest(create(), save_folder=tmp_path) as play:
        begin(play)
        yield play


def visit(play, kind, offset=(0, -1.5)):
    """Put the hero in a room, and return the room's entity."""
    entity = next(entity for entity, room in play.world.query(Room) if room.kind == kind)
    play.scene.state.body[ep.Transform].position = place(entity) + offset
    play.run(0.05)
    return entity


def resumed(play):
    """A new playtest that has just loaded this one's scene, from a file."""
    play.scene.save(save_file(play.game))
    later = ep.Playtest(create(), save_folder=play.game.save_folder)
    later.game.input.move_mouse(play.game.input.mouse)
    later.game.switch(screens.resume)
    later.run(0)
    assert later.scene.name == "resume"
    return later


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_autoplay_wins(seed):
    game = create()
    game.seed = seed
    with ep.Playtest(game) as play:
        assert play.autoplay()
        assert "The lamps are lit!" in play.texts
        assert foes.braziers(game.scenes[0]) == plan.FIGHTS
        assert len(game.scenes[0].state.hero.boons) == plan.SHRINES
        assert not save_file(game).exists()


def test_every_dungeon_can_be_finished_without_passing_through_the_lair():
    shapes = set()
    for chance in map(Random, range(30)):
        start, *others, lair = rooms = plan.rooms(chance)
        floor = plan.floor(rooms, chance)
        shapes.add(floor.tobytes())
        walls = ep.TileMap(np.where(floor.T, " ", "#"), {"#": ep.Tile(solid=True)})
        field = walls.flow_field(walls.center(start.cell))
        assert all(field.distance(walls.center(cell)) < math.inf for cell in walls.find(" ")[::7])
        (door,) = lair.doors
        walls[lair.doorway(door)] = "#"
        field = walls.flow_field(walls.center(start.cell))
        reached = [
            room.kind for room in rooms if field.distance(walls.center(room.cell)) < math.inf
        ]
        assert reached == ["start", *["shrine"] * plan.SHRINES, *["fight"] * plan.FIGHTS]
        assert len(others) == plan.SHRINES + plan.FIGHTS
    assert len(shapes) == 30


@pytest.mark.parametrize("breed", ["moth", "blob"])
def test_a_foe_finds_its_way_round_a_wall(play, breed):
    rules = play.scene.state
    x, y = visit(play, "start", (-4, 2))[Room].cell
    halls.walls_of(play.scene)[x - 2, y - 4 : y + 2] = "#"
    foes.spawn(play.scene, breed, rules.position + ep.Vec2(4, 0))
    play.until(lambda: rules.hero.hearts == 4, timeout=9)


def test_the_two_sticks_move_and_fire_apart(play):
    rules, start = play.scene.state, play.scene.state.position
    play.hold("stick_left", "aim_up", seconds=0.25)
    assert rules.position.x < start.x - 1 and rules.position.y == approx(start.y)
    velocities = [body.velocity for _, body in play.world.query(ep.RigidBody, "bolt")]
    assert velocities == [approx((0, things.BOLT_SPEED))] * 2


def test_the_mouse_aims_and_a_blob_splits(play):
    blob = foes.spawn(play.scene, "blob", play.scene.state.position + ep.Vec2(0, 4.5))
    blob[Health].points = 1
    play.click(play.scene.camera.to_screen(place(blob)))
    play.until(lambda: not blob.alive, timeout=0.4)
    assert play.world.count("enemy") == 2 and play.world.count("bolt") == 0


@pytest.mark.parametrize(("keys", "hearts"), [(["up"], 4), (["up", "dash"], 5)])
def test_a_dash_passes_through_shots(play, keys, hearts):
    rules = play.scene.state
    source = play.world.spawn(ep.Transform(rules.position + ep.Vec2(0, 2)))
    things.spawn_orbs(source, ep.Vec2(0, -3), 3, 0.05, "pink orb")
    play.hold(*keys, seconds=0.6)
    assert rules.hero.hearts == hearts


def test_a_fight_bars_the_doors_and_losing_it_returns_to_the_last_save(play):
    rules, start = play.scene.state, play.scene.state.position
    visit(play, "fight")
    assert halls.walls_of(play.scene).path(rules.position, start) is None
    rules.hero.hearts = 1
    play.until(lambda: play.scene.name == "lost")
    play.use("Try again")
    rules = play.scene.state
    assert (rules.position, rules.hero.hearts, play.world.count("enemy")) == (start, 5, 0)


def test_a_game_left_in_mid_dialogue_continues_there(play, tmp_path):
    visit(play, "shrine")
    play.tap("talk")
    play.tap("confirm")
    play.tap("up")
    texts = play.texts
    assert "Stout heart" in texts
    play.tap("pause")
    play.use("Save and leave")
    with ep.Playtest(create(), save_folder=tmp_path) as later:
        later.use("Continue")
        later.run(1)
        assert later.texts == texts
        later.tap("confirm")
        assert later.scene.state.hero.hearts == 7 and later.world.count("generous") == 1


def test_the_queen_resumes_exactly_in_mid_speech_and_in_mid_attack(play):
    visit(play, "lair", (0, -6))
    play.run(1.5)
    with resumed(play) as later:
        assert later.texts == play.texts and "The Moth Queen" in later.texts
        later.use("It is not for eating")
        later.tap("confirm")
        later.tap("confirm")
        later.scene.state.hero.safe_until = 1e9
        later.scene.world.single("queen")[Health].points = queen.HEALTH // 3
        later.until(lambda: later.world.count("orb") > 250)
        with resumed(later) as latest:
            # Long enough to finish the spirals, pick a perch at random and summon moths.
            for each in (later, latest):
                each.hold("fire", seconds=4.5)
            assert latest.world.count("enemy") > 1
            assert latest.world.state_hash() == later.world.state_hash()
            assert latest.scene.ambient == later.scene.ambient


def test_the_options_are_kept_and_take_effect(tmp_path):
    with ep.Playtest(create(), save_folder=tmp_path) as play:
        play.use("Options")
        for label, value in {"Name": "Зоя", "Music": 0.25, "Up": "place_i", "Back": None}.items():
            play.use(label, value)
        assert play.scene.name == "title"
    with ep.Playtest(create(), save_folder=tmp_path) as play:
        rules = begin(play)
        start = rules.position
        play.hold("place_w", seconds=0.2)
        assert rules.position == start
        play.hold("place_i", seconds=0.2)
        assert rules.position.y > start.y + 0.5
        assert play.game.audio.music_volume == 0.25 and "Зоя" in play.texts


def test_a_damaged_save_leads_back_to_the_title(play):
    save_file(play.game).write_bytes(b"not a save")
    play.game.switch(screens.resume)
    play.run(0.1)
    assert "The saved game could not be read." in play.texts
