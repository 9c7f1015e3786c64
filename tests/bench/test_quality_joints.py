from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality import QUALITY


def test_pendulum_keeps_its_period_and_energy():
    period_error, energy_lost = QUALITY["pendulum"].measure(EcsphysRig)
    assert abs(period_error) < 0.5
    assert abs(energy_lost) < 1


def test_undamped_spring_keeps_its_frequency_and_amplitude():
    frequency_error, amplitude = QUALITY["spring"].measure(EcsphysRig)
    assert abs(frequency_error) < 1
    assert 95 < amplitude < 100.1


def test_chain_holds_a_link_a_hundred_times_as_dense():
    (widest_gap,) = QUALITY["links"].measure(EcsphysRig)
    assert widest_gap < 80
