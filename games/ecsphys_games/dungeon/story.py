"""What Old Wick has to say. These are marked scripts, so a game can be saved in mid-sentence."""

from collections.abc import Sequence

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.dungeon import foes, halls, plan, things
from ecsphys_games.dungeon.things import Hero, place

BOONS = {
    "Forked flame": "One more spark with every shot. Mind the curtains.",
    "Quick wick": "Your staff will fire half as fast again.",
    "Stout heart": "Two more hearts, and all of them full.",
}


def name_of(game: ep.Game) -> str:
    return str(game.preferences["name"]).strip() or "Lamplighter"


def _wick(text: str, choices: Sequence[str] = ()) -> ui.Dialogue:
    return ui.Dialogue(text, speaker="Old Wick", portrait="wick portrait", choices=choices)


@ep.script
async def welcome(scene: ep.Scene) -> None:
    hero = scene.world.single("hero")[Hero]
    hero.listening = True
    await ep.wait.seconds(0.6)
    await _wick(
        f"{name_of(scene.game)}! Thank goodness. The Moth Queen has drunk every flame in the "
        "undercroft, and I am down to my last inch."
    )
    answer = await _wick(
        "Light the five braziers, and the seal on her lair will break.",
        ["Leave it to me", "How do I fight?"],
    )
    if answer == "How do I fight?":
        await _wick(
            "Point your staff and let fly. When the air is thick with her spite, dash: nothing can "
            "touch you while you do. And look for my cousins. They are generous."
        )
    hero.listening = False
    things.announce(scene, "Light the five braziers")
    scene.save(things.save_file(scene.game))


@ep.script
async def talk(scene: ep.Scene, candle: ep.Entity) -> None:
    hero = scene.world.single("hero")[Hero]
    hero.listening = True
    if "generous" in candle:
        offers = [boon for boon in BOONS if boon not in hero.boons]
        boon = await _wick("A visitor! Take a little of my fire. What shall it be?", offers)
        assert boon is not None
        candle.remove("generous")
        hero.boons.append(boon)
        if boon == "Stout heart":
            hero.hearts = hero.most_hearts = hero.most_hearts + 2
        scene.burst(halls.EMBERS, place(scene.world.single("hero")), 50)
        scene.game.audio.play("kindle")
        await _wick(BOONS[boon])
    elif left := plan.FIGHTS - foes.braziers(scene):
        await _wick(f"{left} still cold, {name_of(scene.game)}. Do hurry; I am dripping.")
    else:
        await _wick("The seal is broken. Go and give her something too hot to swallow.")
    hero.listening = False
    scene.save(things.save_file(scene.game))
