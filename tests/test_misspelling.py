import pytest

import ecsphys as ep

OWNERS = {"world": ep.World, "game": lambda: ep.Game(lambda scene: None)}


@pytest.mark.parametrize(
    "owner, slip, real",
    [
        ("world", "gravty", "gravity"),
        ("world", "garvity", "gravity"),
        ("world", "broad_phase", "broadphase"),
        ("world", "setings", "settings"),
        ("game", "timescale", "time_scale"),
        ("game", "fullScreen", "fullscreen"),
        ("game", "titel", "title"),
    ],
)
def test_a_misspelt_attribute_warns_with_the_real_name(owner, slip, real):
    thing = OWNERS[owner]()
    with pytest.warns(ep.EcsphysWarning, match=f"Did you mean '{real}'") as caught:
        setattr(thing, slip, 2)
    assert caught[0].filename == __file__ and getattr(thing, slip) == 2


@pytest.mark.parametrize("owner", OWNERS)
def test_other_new_attributes_stay_legal(owner):
    thing = OWNERS[owner]()
    names = "score scores speed timer times level levels player players now lives bodies_left"
    for name in names.split():
        setattr(thing, name, name)
        assert getattr(thing, name) == name
