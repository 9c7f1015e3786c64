"""The Moth Queen. Her whole scene is one marked script, from her first word to her last."""

import math

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.dungeon import creatures, foes, halls, story, things
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.things import FOE, GLOW, Foe, Health, Hero, place, spawn_orbs

HEALTH = 360
PERCHES = ((-5, 2.5), (5, 2.5), (0, 3), (4, -2), (-4, -2))
DUST = ep.Particles(
    color="#e6b8ff", size=0.2, speed=(2, 11), life=(0.5, 1.3), drag=2, additive=True, layer=GLOW
)


def _says(text: str, *choices: str) -> ui.Dialogue:
    return ui.Dialogue(text, speaker="The Moth Queen", portrait="queen portrait", choices=choices)


@ep.script
async def _fly(queen: ep.Entity, goal: ep.Vec2) -> None:
    queen[ep.RigidBody].move_to(goal, duration=1.1)
    await ep.wait.seconds(1.2)


@ep.script
async def _rings(scene: ep.Scene, count: int) -> None:
    for ring in range(count):
        scene.game.audio.play("spit", pitch=0.7)
        velocity = ep.Vec2(3.4, 0).rotated(ring * math.pi / 30)
        spawn_orbs(scene.world.single("queen"), velocity, 30, math.tau / 30, "pink orb")
        await ep.wait.seconds(0.55)


@ep.script
async def _fans(scene: ep.Scene, count: int) -> None:
    queen = scene.world.single("queen")
    for _ in range(count):
        scene.game.audio.play("spit")
        spawn_orbs(queen, foes.to_hero(scene, queen) * 6.5, 5, 0.22, "green orb")
        await ep.wait.seconds(0.45)


@ep.script
async def _spiral(scene: ep.Scene, arms: int, turn: float, speed: float, image: str) -> None:
    for step in range(36):
        velocity = ep.Vec2(speed, 0).rotated(step * turn)
        spawn_orbs(scene.world.single("queen"), velocity, arms, math.tau / arms, image)
        if step % 3 == 0:
            scene.game.audio.play("spit", 0.4, pitch=1.4)
        await ep.wait.seconds(0.14)


@ep.script
async def _attack(scene: ep.Scene, lair: ep.Entity, rage: int) -> None:
    queen = scene.world.single("queen")
    while True:
        await _fly(queen, place(lair) + ep.Vec2(0, 0.5))
        if rage == 0:
            await _rings(scene, 5)
        elif rage == 1:
            await _spiral(scene, 7, 0.13, 3.2, "blue orb")
        else:
            await ep.wait.all(
                _spiral(scene, 6, 0.11, 2.6, "pink orb"), _spiral(scene, 5, -0.15, 2.2, "blue orb")
            )
        await _fly(queen, place(lair) + scene.game.random.choice(PERCHES))
        if rage and scene.world.count(Foe) < 4:
            await foes.summon(scene, lair[Room], {"moth": 2 + 2 * rage})
        await _fans(scene, 3 + rage)


@ep.script
async def _weakened(health: Health, rage: int) -> None:
    """Each rage lasts for a third of her health."""
    await ep.wait.until(lambda: health.points <= health.most * (2 - rage) / 3)


@ep.script
async def audience(scene: ep.Scene, lair: ep.Entity) -> None:
    game, queen, hero = scene.game, scene.world.single("queen"), scene.world.single("hero")[Hero]
    hero.listening, hero.arena = True, lair
    halls.bar(scene, lair[Room], "w")
    game.audio.play("slam")
    game.audio.music(None, fade=1)
    scene.camera.follow(queen, lag=0.35, offset=(0, -1.2))
    await ep.wait.seconds(1.2)
    answer = await _says(
        f"So you are {story.name_of(game)}, who keeps laying my table. What a pretty lantern. "
        "Give it here.",
        "Come and take it",
        "It is not for eating",
    )
    await _says("Gladly." if answer == "Come and take it" else "Everything bright is for eating.")
    scene.tween(scene.camera, 1, zoom=0.78)
    hero.listening = False
    health = Health(HEALTH, HEALTH)
    hide = ep.Collider(ep.Circle(0.95), sensor=True, filter=ep.Filter(category=FOE))
    queen.add(ep.RigidBody("kinematic"), hide, health, "enemy", "duelling")
    game.audio.music("duel", 0.7)
    scene.save(things.save_file(game))

    for rage in range(3):
        game.audio.play("roar")
        things.jolt(scene, 0.25, 0.9)
        scene.burst(DUST, place(queen), 60)
        queen[ep.Animation].play(creatures.QUEEN, 9 + 3 * rage)
        if rage == 2:
            things.announce(scene, "She is drinking the light!")
            scene.tween(scene, 1.5, ambient="#1c1836")
        await ep.wait.first(beaten=_weakened(health, rage), never=_attack(scene, lair, rage))
        foes.clear_orbs(scene)

    hero.listening = True
    await _fall(scene, lair)


@ep.script
async def _fall(scene: ep.Scene, lair: ep.Entity) -> None:
    game, queen = scene.game, scene.world.single("queen")
    queen.remove("enemy")
    queen.remove("duelling")
    queen[ep.RigidBody].velocity = 0, 0
    for entity, _ in scene.world.query(Foe):
        entity.despawn()
    game.audio.music(None, fade=0.5)
    scene.camera.follow(queen, lag=0.3, offset=(0, -1.2))
    scene.tween(scene.camera, 1, zoom=1)
    await _says("Too… bright…")
    scene.tween(queen[ep.Sprite], 1.6, "in", flash=1, scale=1.2)
    for blast in range(8):
        scene.burst(DUST, place(queen) + ep.Vec2(1.2, 0).rotated(2.4 * blast), 25)
        game.audio.play("pop", pitch=0.5 + blast / 10)
        things.jolt(scene, 0.2)
        await ep.wait.seconds(0.2)
    scene.burst(halls.EMBERS, place(queen), 300)
    queen.despawn()
    halls.kindle(scene, lair)
    game.audio.play("dawn")
    await scene.tween(scene, 2, ambient="#d8bfa8")
    scene.emit(things.Won())
