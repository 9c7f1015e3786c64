"""Every test reads the samples that the mixer would give a device."""

import gc
import pickle
import threading
import tracemalloc
import weakref

import miniaudio
import numpy as np
import pytest
import soundfile

import ecsphys as ep
from ecsphys.app import mixer, samples

RATE = 44100


def sine(hertz, seconds, rate=RATE, volume=0.25):
    return volume * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def hertz(wave):
    return np.abs(np.fft.rfft(wave)).argmax() * RATE / len(wave)


def heard(audio, seconds):
    """The left and right channels."""
    return np.frombuffer(audio._mixer.mix(round(seconds * RATE)), np.float32).reshape(-1, 2).T


def levels(audio):
    """Of left and right, once any change has been spread over its block."""
    return tuple(heard(audio, 0.03)[:, -1].astype(float).round(4).tolist())


@pytest.fixture
def play(tmp_path):
    def level(scene):
        scene.camera.fit((-10, -1), (10, 1))

    with ep.Playtest(ep.Game(level, assets=tmp_path)) as play:
        play.game.assets.add("a", ep.Sound(sine(440, 1)))
        play.game.assets.add("half", ep.Sound(np.full(5 * RATE, 0.5)))
        play.game.assets.add("quarter", ep.Sound(np.full(RATE, 0.25)))
        yield play


@pytest.fixture
def audio(play):
    return play.game.audio


WAVS = ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW", "IMA_ADPCM"]
KINDS = [
    *(("x.wav", "WAV", subtype) for subtype in WAVS),
    *(("x.wav", "WAVEX", subtype) for subtype in ("PCM_16", "PCM_24", "FLOAT")),
    ("x.ogg", "OGG", "VORBIS"),
    ("x.mp3", "MP3", "MPEG_LAYER_III"),
    ("x.flac", "FLAC", "PCM_24"),
    ("x.wav", "FLAC", "PCM_16"),
]


@pytest.mark.parametrize(("file", "container", "subtype"), KINDS)
@pytest.mark.parametrize(("rate", "tones"), [(22050, [440]), (48000, [440, 660])])
def test_every_kind_of_file_plays(audio, tmp_path, file, container, subtype, rate, tones):
    waves = np.stack([sine(tone, 0.5, rate) for tone in tones], axis=1)
    soundfile.write(tmp_path / file, waves, rate, subtype, format=container)
    audio.play("x")
    sides = heard(audio, 0.5)
    assert [hertz(side) for side in sides] == [tones[0], tones[-1]]
    assert sides.std(axis=1) == pytest.approx(0.25 / np.sqrt(2), rel=0.04)
    assert not heard(audio, 0.2)[:, RATE // 10 :].any()


@pytest.mark.parametrize("start", ["play", "music"])
@pytest.mark.parametrize("content", [b"", b"RIFF\x24\0\0\0WAVEfmt ", b"<html>Not found</html>"])
def test_a_bad_file_is_named_with_no_device(audio, tmp_path, start, content):
    (tmp_path / "bäd.wav").write_bytes(content)
    with pytest.raises(ep.EcsphysError, match=r"bäd\.wav cannot be read.*Ogg Vorbis"):
        getattr(audio, start)("bäd")


def test_an_empty_sound_is_silence_even_in_a_loop(audio, tmp_path):
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), RATE)
    with pytest.warns(ep.EcsphysWarning, match="empty.wav has no samples"):
        audio.music("empty")
    audio.play("empty", pitch=1.3)
    assert not heard(audio, 0.05).any()


def test_a_sound_comes_out_as_it_went_in_whatever_the_device_asks_for(audio):
    audio.play("a")
    sizes = np.random.default_rng(0).integers(1, 2000, 60)
    left, right = np.concatenate([heard(audio, size / RATE) for size in sizes], axis=1)
    assert left == pytest.approx(np.pad(sine(440, 1), (0, len(left) - RATE)), abs=1e-6)
    assert (left == right).all()


@pytest.mark.parametrize("pitch", [0.25, 0.7, 1.5, 2, 9.3])
def test_pitch_scales_frequency_and_length(audio, pitch):
    audio.play("a", pitch=pitch)
    left, length = heard(audio, 1 / pitch + 0.1)[0], int(RATE / pitch) - 1
    assert np.abs(left[:length] - sine(440 * pitch, 5)[:length]).max() < 2e-4
    assert not left[length + 2 :].any()


@pytest.mark.parametrize(
    ("pan", "gains"), [(-1, (1, 0)), (-0.5, (1, 0.5**0.5)), (0, (1, 1)), (1, (0, 1)), (7, (0, 1))]
)
def test_pan_turns_the_far_side_down(audio, pan, gains):
    audio.play("half", 0.5, pan=pan)
    assert levels(audio) == pytest.approx(0.25 * np.array(gains), abs=1e-4)


def test_a_panned_stereo_sound_keeps_both_its_channels(audio, tmp_path):
    soundfile.write(tmp_path / "right.wav", np.tile([0, 0.5], (RATE, 1)), RATE)
    audio.play("right", pan=-1)
    assert levels(audio) == (0.25, 0)


def test_volumes_multiply_and_reach_what_is_playing(audio):
    audio.play("half", pan=-1)
    audio.music("quarter", 0.8)
    assert levels(audio) == (0.7, 0.2)
    audio.volume, audio.music_volume, audio.effects_volume = 0.5, 0.5, 0.2
    assert levels(audio) == (0.1, 0.05)
    audio.muted = True
    assert levels(audio) == (0, 0)
    audio.muted, audio.volume = False, 1.2
    assert levels(audio) == (0.2, 0.1) and audio.volume == 1


def test_no_change_clicks(audio):
    voice, parts = audio.play("half"), [heard(audio, 0.02)]
    for change in (
        lambda: setattr(voice, "volume", 0.1),
        lambda: setattr(voice, "pan", 1),
        lambda: setattr(voice, "volume", 1),
        voice.stop,
    ):
        change()
        parts.append(heard(audio, 0.02))
    assert np.abs(np.diff(np.concatenate(parts, axis=1))).max() < 0.002
    assert levels(audio) == (0, 0)


def test_an_effect_fades_in_and_out_steadily(audio):
    voice = audio.play("half", fade=0.5)
    assert heard(audio, 0.5)[0] == pytest.approx(np.linspace(0, 0.5, RATE // 2), abs=1e-3)
    voice.stop(fade=0.2)
    assert heard(audio, 0.2)[0] == pytest.approx(np.linspace(0.5, 0, RATE // 5), abs=1e-3)


def test_music_cross_fades_and_the_same_name_carries_on(audio):
    audio.music("half")
    heard(audio, 0.1)
    parts = []
    for _ in range(10):
        audio.music("quarter", fade=0.2)
        parts.append(heard(audio, 0.02)[0])
    assert np.concatenate(parts) == pytest.approx(np.linspace(0.5, 0.25, RATE // 5), abs=1e-3)
    audio.music("quarter", 0.4, fade=0.1)
    assert heard(audio, 0.1)[0] == pytest.approx(np.linspace(0.25, 0.1, RATE // 10), abs=1e-3)
    audio.music(None)
    assert levels(audio) == (0, 0)


@pytest.mark.parametrize("frames", [3, 441, 20_000, 16_384])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_loop_has_no_gap(audio, tmp_path, monkeypatch, frames, streamed):
    monkeypatch.setattr(samples, "LONGEST_HELD", 0 if streamed else samples.LONGEST_HELD)
    wave = np.random.default_rng(frames).uniform(-1, 1, (frames, 2)).astype(np.float32)
    soundfile.write(tmp_path / "loop.wav", wave, RATE, "FLOAT")
    audio.music("loop")
    sides = heard(audio, 3.5 * frames / RATE).T
    assert (sides == np.tile(wave, (4, 1))[: len(sides)]).all()


def test_long_music_is_streamed(audio, tmp_path):
    soundfile.write(tmp_path / "long.flac", sine(440, 120, 8000), 8000)
    tracemalloc.start()
    try:
        audio.music("long", loop=False)
        assert hertz(heard(audio, 1)[0]) == 440
        held, most = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # Decoded whole, it would be 42 MB.
    assert held < 1e6 and most < 5e6


def test_a_stream_that_goes_bad_warns_and_the_rest_plays_on(play, audio, tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(12 * 8000), 8000)
    audio.music("long")
    audio.play("half")
    (tmp_path / "long.wav").unlink()
    assert levels(audio) == (0.5, 0.5)
    with pytest.warns(ep.EcsphysWarning, match="long.wav cannot be read"):
        play.run(0)


def test_a_loud_mix_is_turned_down_and_not_clipped(audio):
    for _ in range(12):
        audio.play("a")
    left = heard(audio, 0.5)[0]
    assert np.abs(left - sine(440, 0.5, volume=1)).max() < 0.01
    heard(audio, 1.2)
    audio.play("half")
    assert levels(audio) == (0.5, 0.5)


def test_a_placed_sound_pans_and_fades_with_distance(audio):
    far = 0.5 * np.cos(0.8 * np.pi / 2)
    for place, reach, expected in [
        ((0, 0), None, (0.5, 0.5)),
        ((10, 0), None, (far, 0.5)),
        ((-20, 0), None, (0.25, far / 2)),
        ((0, 30), None, (0, 0)),
        ((0, -4), 6, (0.25, 0.25)),
    ]:
        voice = audio.play("half", at=place, reach=reach)
        assert levels(audio) == pytest.approx(expected, abs=1e-4)
        voice.stop()


def test_a_sound_follows_its_entity_and_the_camera(play, audio):
    bee = play.world.spawn(ep.Transform((0, 50)))
    audio.play("half", at=bee, loop=True)
    assert levels(audio) == (0, 0)
    bee[ep.Transform].position = (0, 20)
    play.run(0)
    assert levels(audio) == (0.25, 0.25)
    play.scene.camera.position = (0, 20)
    play.run(0)
    audio.play("quarter", at=bee)
    assert levels(audio) == (0.75, 0.75)
    bee.despawn()
    play.run(0)
    assert levels(audio) == (0.25, 0.25)
    with pytest.raises(ep.EcsphysError, match="despawned"):
        audio.play("half", at=bee)


def test_a_loop_waits_under_a_menu_and_ends_with_its_scene(play, audio):
    voice = audio.play("half", loop=True, at=play.world.spawn(ep.Transform()))
    world = weakref.ref(play.world)
    for change, level in [
        (lambda: play.game.push(lambda scene: None), 0),
        (play.game.pop, 0.5),
        (play.game.restart, 0),
    ]:
        change()
        play.run(0)
        assert levels(audio) == (level, level)
    play._watched.clear()
    gc.collect()
    assert world() is None and voice._track.done


def test_ticks_that_are_run_again_start_no_effects(play, audio):
    with audio._silenced():
        audio.play("half").stop()
        with pytest.raises(ep.EcsphysError, match="Unknown sound"):
            audio.play("hlaf")
    audio.play("quarter")
    assert levels(audio) == (0.25, 0.25) and play.sounds == ["quarter"]


@pytest.mark.parametrize("mixing", [False, True])
def test_voices_that_are_cut_short_are_freed(play, audio, mixing):
    audio.play("quarter", loop=True)
    tracks = weakref.WeakSet()
    for _ in range(200):
        tracks.update(audio.play("a", 0, at=(0, 0))._track for _ in range(5))
        play.run(0)
        if mixing:
            assert heard(audio, 1 / 60)[0, -1] == 0.25
    assert mixer.MOST_EFFECTS <= len(tracks) <= mixer.MOST_EFFECTS + mixer.MOST_FADING


def test_decoded_files_and_replaced_sounds_are_let_go(play, audio, tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "MOST_HELD", 3 * 4 * 441)
    held = weakref.WeakSet()
    for number in range(20):
        soundfile.write(tmp_path / f"{number}.wav", sine(440, 0.01), RATE)
        play.game.assets.add("new", ep.Sound(sine(440, 0.01)))
        held.update(audio.play(name)._track.samples for name in (str(number), "new"))
        heard(audio, 0.03)
        play.run(0)
    assert len(held) <= 5


def test_a_null_device_asks_for_the_mix_until_the_game_closes(play, audio, monkeypatch):
    sounded, mix = threading.Event(), audio._mixer.mix

    def listen(frames):
        mixed = mix(frames)
        if np.frombuffer(mixed, np.float32)[-1] == 0.5:
            sounded.set()
        return mixed

    monkeypatch.setattr(audio._mixer, "mix", listen)
    audio._open(null=True)
    device = audio._speakers
    audio.music("half")
    assert sounded.wait(20)
    play.close()
    assert not device.running


def test_with_no_device_a_game_runs_in_silence(play, audio, monkeypatch):
    def refuse(*args, **keywords):
        raise miniaudio.MiniaudioError("failed to init device", -401)

    monkeypatch.setattr(miniaudio, "PlaybackDevice", refuse)
    audio._open()
    audio.play("a")
    play.run(0.1)
    assert play.sounds == ["a"] and audio._speakers is None


def test_a_pickle_keeps_the_volumes_and_the_tune(audio):
    audio.music("half")
    audio.music_volume = 0.5
    copy = pickle.loads(pickle.dumps(audio))
    copy.music("half")
    assert levels(copy) == (0.25, 0.25)


def test_a_reloaded_file_is_heard_from_then_on(play, audio, tmp_path):
    soundfile.write(tmp_path / "tune.wav", np.full(RATE, 0.5), RATE)
    audio.music("tune")
    (tmp_path / "tune.wav").write_bytes(b"RIFF")
    with pytest.raises(ep.EcsphysError, match="cannot be read"):
        play.game.assets._reload("tune.wav")
    assert levels(audio) == (0.5, 0.5)
    soundfile.write(tmp_path / "tune.wav", np.full(RATE, 0.125), RATE)
    assert play.game.assets._reload(tmp_path / "tune.wav")
    play.run(0)
    audio.play("tune")
    assert levels(audio) == (0.25, 0.25)
