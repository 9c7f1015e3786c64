"""Runs the testbed in a window, or headless for a line of the world's counts."""

from pathlib import Path
from typing import Any

from ecsphys.app.session import Session
from ecsphys.app.window import play_in_window
from ecsphys.render.context import has_display
from ecsphys.testbed import HEADLESS_FRAMES
from ecsphys.testbed.viewer import create


def play(
    name: str,
    *,
    headless: bool,
    frames: int | None,
    screenshot: Path | None,
    world_options: dict[str, Any] | None = None,
) -> None:
    game = create(name)
    game.world_options = world_options or {}
    with Session(game) as session:

        def finish() -> None:
            if screenshot:
                session.screenshot(screenshot)

        if not headless:
            if has_display():
                play_in_window(session, frames, finish)
                return
            print("There is no display, so the testbed is running headless.", flush=True)
        # With nobody watching there is no call for slow motion: a frame is a step.
        session.game.scene.state.slowness = 1
        for _ in range(HEADLESS_FRAMES if frames is None else frames):
            session.tick()
        finish()
        world = session.game.scene.world
        stats = world.stats
        print(
            f"{name}: {world.step_count:,} steps, {stats.bodies:,} bodies"
            f" ({stats.awake_bodies:,} awake), {stats.contacts:,} contacts,"
            f" {stats.joints:,} joints, state {world.state_hash()[:16]}"
        )
