"""Hearts, braziers, the minimap, the Queen's health, and prompts."""

import ecsphys as ep
from ecsphys_games.dungeon import foes, masonry, plan, story
from ecsphys_games.dungeon.creatures import INK
from ecsphys_games.dungeon.plan import Room
from ecsphys_games.dungeon.rules import DASH_RELOAD, Rules
from ecsphys_games.dungeon.things import CHART, Health, place

MINIMAP = ep.Vec2(1052, 572), ep.Vec2(1260, 700)
GOLD = "#ffc46b"


def add_minimap(scene: ep.Scene) -> None:
    """A second camera, which sees the chart alone."""
    camera = scene.add_camera(*MINIMAP)
    camera.layers, camera.lit, camera.background = [CHART], False, "#0e0b1a"
    xs, ys = zip(*(place(entity) for entity, _ in scene.world.query(Room)), strict=True)
    camera.fit((min(xs) - 12, min(ys) - 9), (max(xs) + 12, max(ys) + 9))


def add_to(scene: ep.Scene, rules: Rules) -> None:
    hero, keys = rules.hero, scene.input

    @scene.hud
    def status(canvas: ep.Canvas) -> None:
        canvas.text(story.name_of(scene.game), (24, 692), size=22, anchor="left", bold=True)
        for index in range(hero.most_hearts):
            canvas.image("heart" if index < hero.hearts else "no heart", (40 + 38 * index, 654), 40)
        rest = min((scene.time - hero.dashed_at) / DASH_RELOAD, 1)
        canvas.rect((24, 619), (208, 625), "#ffffff28", radius=3)
        canvas.rect((24, 619), (30 + 178 * rest, 625), GOLD if rest == 1 else "#8f86b5", radius=3)
        canvas.rect((1052, 530), (1260, 572), "#0e0b1a")
        canvas.rect((1052, 530), MINIMAP[1], None, radius=3, outline="#ffc46b80", width=3)
        lit = foes.braziers(scene)
        for index in range(plan.FIGHTS):
            image = masonry.FIRE[0] if index < lit else "no fire"
            canvas.image(image, (1084 + 36 * index, 553), 40)

    @scene.hud
    def notices(canvas: ep.Canvas) -> None:
        for _, health in scene.world.query(Health, "duelling"):
            right = 393 + 494 * max(health.points, 0) / health.most
            canvas.rect((390, 660), (890, 680), INK, radius=8, outline="#e6b8ff80", width=2)
            canvas.rect((393, 663), (right, 677), "#d957c9", radius=6)
            canvas.text("The Moth Queen", (640, 698), size=20, bold=True, outline=INK)
        if hero.listening:
            return
        if (age := scene.time - hero.news_at) < 3.5:
            alpha = min(age * 4, 3.5 - age, 1)
            gold, ink = (1, 0.85, 0.55, alpha), (0.08, 0.05, 0.13, alpha)
            canvas.text(hero.news, (640, 590), size=34, color=gold, bold=True, outline=ink)
        if not hero.slain:
            canvas.text(_controls(keys), (640, 30), size=20, color="#e8e0ff", outline=INK)
        if (candle := rules.listener) is not None:
            above = scene.camera.to_screen(place(candle) + ep.Vec2(0, 2))
            canvas.text(f"[{keys.caption('talk')}] Talk", above, size=22, bold=True, outline=INK)


def _controls(keys: ep.Input) -> str:
    if keys.device == "gamepad":
        return f"Left stick: move      Right stick: fire      {keys.caption('dash')}: dash"
    move = " ".join(map(keys.caption, ("up", "left", "down", "right")))
    return f"{move}: move      {keys.caption('fire')}: fire      {keys.caption('dash')}: dash"
