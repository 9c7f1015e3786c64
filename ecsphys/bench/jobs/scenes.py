"""Jobs on a scene with n entities. Each ends with a tick and a frame."""

# A lambda makes several calls by listing them in a tuple.
# mypy: disable-error-code="func-returns-value"

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PIL import Image

import ecsphys as ep
from ecsphys.app.game import Game
from ecsphys.app.scene import Scene
from ecsphys.app.session import Session
from ecsphys.app.sound import Sound
from ecsphys.bench.jobs.base import Job, Work

Deed = Callable[[Scene, Any], object]


@dataclass
class Ring:
    pass


def _ignore(*_: object) -> None:
    pass


@ep.script
async def _listen() -> None:
    await ep.wait.event(Ring)


async def _touch(entity: ep.Entity) -> None:
    await ep.wait.contact(entity)


def _job(work: Deed, first: Deed | None = None, *, each: bool = True) -> Job:
    """`work` gets each entity, or what `first` made of it; or, without `each`, a list of those."""

    def prepare(count: int) -> Work:
        session = Session(game := Game(_ignore), isolated=True)
        scene = game.scene
        game.assets.add("dot", Image.new("RGBA", (4, 4), "white"))
        places = [(index % 20, index // 20) for index in range(count)]
        things: Any = scene.world.spawn_many(places, ep.Sprite("dot")).entities
        things = [first(scene, thing) for thing in things] if first else things
        session.frame_builder.build()

        def run() -> None:
            for thing in things if each else [things]:
                work(scene, thing)
            session.tick()
            session.frame_builder.build()

        weakref.finalize(run, session.close)
        return run

    return Job(200, prepare)


def _tween(scene: Scene, entity: ep.Entity) -> object:
    return scene.tween(entity[ep.Transform], 1, angle=1, owner=entity)


def _timer(scene: Scene, entity: ep.Entity) -> object:
    return scene.after(9 + 1 / entity, Ring(), owner=entity)


def _script(scene: Scene, entity: ep.Entity) -> object:
    return scene.start(_listen(), owner=entity)


def _all_three(scene: Scene, entity: ep.Entity) -> ep.Entity:
    for start in (_tween, _timer, _script):
        start(scene, entity)
    return entity


def _cancel(scene: Scene, thing: Any) -> None:
    thing.cancel()


def _new_image(scene: Scene, entity: ep.Entity) -> None:
    scene.game.assets.add(name := f"image {entity}", Image.new("RGBA", (8, 8), "red"))
    entity[ep.Sprite].image = name


def _sound(count: int) -> Work:
    return lambda: Sound.melody("C5 " * count, 0.01).to_wav()


JOBS = {
    "tween": _job(_tween),
    "Tween.cancel": _job(_cancel, _tween),
    "after": _job(_timer),
    "Timer.cancel": _job(_cancel, _timer),
    "start": _job(_script),
    "Script.cancel": _job(_cancel, _script),
    "wait.contact": _job(lambda scene, entity: scene.start(_touch(entity))),
    "despawn an owner": _job(lambda scene, entity: entity.despawn(), _all_three),
    "emit, to n scripts": _job(lambda scene, _: scene.emit(Ring()), _script, each=False),
    "emit, n times": _job(lambda scene, _: scene.emit(Ring())),
    "system, on and hud": _job(
        lambda scene, _: (scene.system(_ignore), scene.on(Ring)(_ignore), scene.hud(_ignore))
    ),
    "Subscription.cancel": _job(_cancel, lambda scene, _: scene.system(_ignore)),
    "Scene.snapshot and restore": _job(
        lambda scene, _: scene.restore(scene.snapshot()), _all_three, each=False
    ),
    "Scene.shift": _job(lambda scene, _: scene.shift((1, 0)), each=False),
    "restart": _job(lambda scene, _: scene.game.restart(), _all_three, each=False),
    "burst": _job(lambda scene, _: scene.burst(ep.Particles(), (0, 0), 5)),
    "Particles": _job(lambda scene, entity: entity.add(ep.Particles())),
    "Animation": _job(lambda scene, entity: entity.add(ep.Animation(["dot", "dot"]))),
    "Style": _job(lambda scene, entity: entity.add(ep.Collider(ep.Box(1, 1)), ep.Style("red"))),
    "Light": _job(lambda scene, entity: entity.add(ep.Light())),
    "Text": _job(lambda scene, entity: entity.add(ep.Text(str(entity)))),
    "Sprite.layer =": _job(lambda scene, entity: setattr(entity[ep.Sprite], "layer", -entity)),
    "Assets.add": _job(_new_image),
    "Assets.measure": _job(
        lambda scene, all: scene.game.assets.measure("word " * len(all), 20, width=500), each=False
    ),
    "Canvas": _job(
        lambda scene, entity: scene.draw(
            lambda canvas: (canvas.circle((0, 0), 1), canvas.text(str(entity), (0, 0)))
        )
    ),
    "menu": Job(
        10,
        _job(
            lambda scene, all: scene.menu("", dict.fromkeys(map(str, all), _ignore)), each=False
        ).prepare,
    ),
    "Sound.melody": Job(50, _sound),
}
