from ecsphys.bench.suites import soak

GAME = """
import mmap

import ecsphys as ep

kept = []


def title(scene):
    scene.on_press("confirm")(lambda: scene.game.switch(level))


def level(scene):
    scene.world.spawn(ep.RigidBody(), ep.Collider(ep.Circle(1)))
    scene.game.audio.play("beep")
    kept.append(mmap.mmap(-1, 4 * 2**20))
    kept[-1].write(bytes(4 * 2**20))


async def autoplay(game):
    game.input.press("confirm")
    await ep.wait.seconds(99)


def create():
    game = ep.Game(title, autoplay=autoplay)
    game.assets.add("beep", ep.Sound.tone(440, 0.1))
    return game
"""


def test_the_soak_restarts_the_level_and_sees_a_leak(tmp_path, opengl):
    (file := tmp_path / "leaky.py").write_text(GAME)
    scene, sizes, painted = soak.soak(str(file), 10)
    assert (scene, len(sizes), painted) == ("level", 10, True)
    assert sizes[-1] - sizes[0] > 30 * 2**20
