import io
import wave

import numpy as np
import pytest

import ecsphys as ep


def loudest_hertz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 44100 / len(samples)


@pytest.mark.parametrize("shape", ["sine", "triangle", "square", "saw"])
def test_a_tone_has_its_pitch_and_no_click(shape):
    samples = ep.Sound.tone(440, 1, shape).samples
    assert loudest_hertz(samples) == 440
    assert samples[0] == samples[-1] == 0


def test_a_melody_is_in_equal_temperament():
    beats = ep.Sound.melody("A4 - C#5 .", beat=1).samples.reshape(4, -1)
    assert [loudest_hertz(beat) for beat in beats] == pytest.approx([440, 0, 554.4, 554.4], abs=1)
    with pytest.raises(ep.EcsphysError, match="'H2' is not a note"):
        ep.Sound.melody("H2")


def test_a_low_cutoff_makes_a_rumble():
    power = np.abs(np.fft.rfft(ep.Sound.noise(1, cutoff=200).samples)) ** 2
    assert power[:400].sum() > 0.9 * power.sum()


def test_a_loud_mix_is_turned_down_and_not_clipped():
    loud = ep.Sound([0.8, -0.4, 0.2]) + ep.Sound([0.8, -0.4])
    with wave.open(io.BytesIO(loud.to_wav())) as file:
        samples = np.frombuffer(file.readframes(9), np.int16) / 32767
    assert samples == pytest.approx([1, -0.5, 0.125], abs=1e-4)
