"""An edited sprite must be drawn just as a renderer that is new would draw it."""

import random

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep
from ecsphys import Sprite, Transform
from ecsphys.render import entities, quads

VALUES = {
    "image": ["white", "quarters", "wide", "other"],
    "size": [None, 2, (1, 3)],
    "offset": [(0, 0), (1, 2)],
    "angle": [0, 1],
    "scale": [1, 0.5],
    "tint": ["red", "#00ff0080"],
    "opacity": [1, 0.3],
    "flip_x": [False, True],
    "flip_y": [False, True],
    "layer": [0, 1, -2.5],
    "parallax": [(1, 1), (0.5, 0)],
    "additive": [False, True],
    "visible": [False, True],
    "blend": ["normal", "multiply"],
    "flash": [0, 0.5],
    "flash_color": ["white", "blue"],
}


@pytest.fixture
def builder(play):
    play.game.assets.add("wide", Image.new("RGB", (12, 4), "red"))
    play.game.assets.add("other", Image.new("RGB", (4, 4), "blue"))
    play.scene.camera.position = (3, 1)
    return play._session.frame_builder


def shown(builder):
    """Every quad that has an area, beside its pose and the state that its draw call sets."""
    table = []
    for call in (call for step in builder.build() for call in step.calls):
        assert set(call.rows[:, quads.PAGE]) <= {-1, call.page}
        assert len(set(call.rows[:, quads.FLAGS] // quads.BLEND_STEP)) == 1
        table += np.hstack([call.rows, call.poses])[call.rows[:, quads.BOX].any(axis=1)].tolist()
    return np.array(table)


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_give_the_quads_of_a_fresh_start(play, builder, seed):
    chance, world = random.Random(seed), play.world
    sprites = [Sprite("white", visible=chance.random() < 0.7) for _ in range(6)]
    values = VALUES | {"repeat_x": [False, False, True]}
    snapshot = world.snapshot()
    for _ in range(25):
        for _ in range(4):
            entity = chance.choice(world.entities or [None])
            match chance.randrange(12) if entity else 0:
                case 0 | 1:
                    body = [ep.Collider(ep.Box(1, 2)), ep.Style("red")][: chance.randrange(3)]
                    world.spawn(Transform((chance.random(), 0)), chance.choice(sprites), *body)
                case 2:
                    entity.despawn()
                case 3:
                    entity.add(chance.choice(sprites))
                case 4 if chance.random() < 0.3:
                    snapshot, older = world.snapshot(), snapshot
                    world.restore(older)
                case _:
                    for field in chance.sample(list(values), 3):
                        setattr(entity[Sprite], field, chance.choice(values[field]))
            if chance.random() < 0.6:
                builder.build()
        edited, kept = shown(builder), builder._renderers
        builder._renderers = {}
        np.testing.assert_allclose(edited, shown(builder), atol=1e-6)
        builder._renderers = kept


@pytest.mark.parametrize("field", VALUES)
def test_changing_a_field_does_not_rebuild_the_entity(play, builder, field, monkeypatch):
    entity = play.world.spawn(Transform(), Sprite("white"), ep.Text("Hello"))
    play.world.spawn(Transform(), Sprite("other", layer=0.5))
    builder.build()
    monkeypatch.setattr(entities, "make_quads", lambda *_: pytest.fail("It was rebuilt."))
    pictures = set()
    for value in VALUES[field] * 2:
        setattr(entity[Sprite], field, value)
        pictures.add(shown(builder).tobytes())
    assert len(pictures) > 1


def test_a_missing_image_is_reported_until_it_is_put_right(play, builder, colors):
    first, second = (play.world.spawn(Transform((x, 0)), Sprite("white"))[Sprite] for x in (0, 2))
    builder.build()
    first.image, second.tint = "nothing", "red"
    for _ in range(2):
        with pytest.raises(ep.EcsphysError, match="nothing"):
            builder.build()
    first.image = "other"
    assert colors((0, 0), (2, 0)) == "br"
