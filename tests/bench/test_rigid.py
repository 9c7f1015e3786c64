import pytest

from ecsphys.bench.suites import rigid


@pytest.mark.parametrize("name", rigid.STRAINED)
def test_each_strained_scene_has_100_bodies_and_is_rigid(name):
    scene = rigid.STRAINED[name]._replace(timed=100)
    times, share = rigid.step_times(scene, repeats=1)
    assert times.shape == (100, 2) and share > 0.5
    scene.build(rig := rigid.EcsphysRig())
    assert len(rig.world.debug_view().body_centers) == 100
