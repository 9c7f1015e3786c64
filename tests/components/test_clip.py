import pickle

import pytest

import ecsphys as ep

CLIP = ep.Clip(["a", "b", "c"], [0.05, 0.2, 0.1])


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(lambda scene: None, rate=20)) as play:
        yield play


def shown(play, animation, ticks):
    """The image before each tick."""
    entity, images = play.world.spawn(ep.Sprite(animation.image), animation), ""
    for _ in range(ticks):
        images += entity[ep.Sprite].image
        play.run(0)
    entity.despawn()
    return images


def test_each_frame_shows_for_its_own_time(play):
    assert shown(play, ep.Animation(CLIP), 70) == "abbbbcc" * 10
    assert shown(play, ep.Animation(ep.Clip(["a", "b"]), fps=10), 6) == "aabbaa"


def test_a_clip_that_does_not_loop_finishes_on_its_last_frame(play):
    for once in ep.Animation(CLIP, loop=False), ep.Animation(ep.Clip(CLIP, CLIP.durations, False)):
        assert shown(play, once, 6) == "abbbbc" and not once.finished
        assert shown(play, once, 1) == "c" and once.finished
        assert shown(play, once, 9) == "c" * 9


def test_a_clip_is_paused_and_slowed_where_it_is(play):
    animation = ep.Animation(CLIP, time=0.15, paused=True)
    assert shown(play, animation, 20) == "b" * 20
    animation.paused, animation.speed = False, 0.5
    assert shown(play, animation, 10) == "bbbbccccaa"


def test_playing_the_same_clip_carries_on_and_another_starts_over():
    animation = ep.Animation(CLIP, time=0.3)
    animation.play(ep.Clip(CLIP.frames, CLIP.durations))
    assert animation.image == "c"
    animation.play(["a", "b", "c"])
    assert (animation.time, animation.frames) == (0, ("a", "b", "c"))


@pytest.mark.parametrize("change", ["assign", "play"])
def test_a_change_of_fps_goes_on_from_the_same_frame(play, change):
    animation = ep.Animation(list("abcdefg"), 10, time=10.0)
    assert animation.image == "c"
    if change == "play":
        animation.play(list("abcdefg"), 9.5)
    else:
        animation.fps = 9.5
    assert shown(play, animation, 6) == "cccdde"


def test_a_tween_of_fps_never_plays_backwards(play):
    names = [chr(0x100 + n) for n in range(200)]
    animation = ep.Animation(names, 10, time=10.0)
    play.scene.tween(animation, 2, "linear", fps=1)
    steps = [names.index(name) for name in shown(play, animation, 41)]
    assert steps == sorted(steps) and steps[-1] - steps[0] == pytest.approx(5.5 * 2, abs=1)


def test_an_animation_is_saved_restored_and_pickled(tmp_path):
    world = ep.World()
    clip, plain = ep.Animation(CLIP, time=0.3, speed=2), ep.Animation(["a", "b"], 4, time=0.3)
    for animation in clip, plain:
        world.spawn(animation)
    expected, snapshot = pickle.loads(pickle.dumps([clip, plain])), world.snapshot()
    world.save(tmp_path / "slot")
    clip.play(["x"], 3)
    plain.fps = 7
    world.restore(snapshot)
    for each in world, ep.World.load(tmp_path / "slot"):
        assert [animation for _, animation in each.query(ep.Animation)] == expected
    assert expected[0].frames == CLIP and expected[1].time == 0.3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((["a"], [0.1, 0.1]), "1 frames and 2 durations"),
        ((["a"], [0]), "must be positive"),
        ((["a"], 0.1), "list of seconds"),
        (("walk",), "list of image names"),
    ],
)
def test_a_bad_clip_is_refused(arguments, words):
    with pytest.raises(ep.EcsphysError, match=words):
        ep.Clip(*arguments)
