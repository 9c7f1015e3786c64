"""A window with a message, for systems that have no message box of their own."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ecsphys.app.game import Game
from ecsphys.app.scene import Scene
from ecsphys.render.canvas import Canvas

_WIDTH, _HEIGHT, _MARGIN = 760, 400, 28


def show(title: str, message: str) -> None:
    """Returns when the player closes it."""

    def notice(scene: Scene) -> None:
        @scene.hud
        def words(canvas: Canvas) -> None:
            corner, width = (_MARGIN, _HEIGHT - _MARGIN), _WIDTH - 2 * _MARGIN
            canvas.text(message, corner, size=18, anchor="top left", width=width, align="left")
            canvas.text("Press Enter to close.", (_MARGIN, _MARGIN), size=18, anchor="bottom left")

        @scene.system
        def close(scene: Scene, dt: float) -> None:
            if scene.input.pressed("enter") or scene.input.pressed("escape"):
                scene.game.quit()

    game = Game(notice, title=title, size=(_WIDTH, _HEIGHT))
    # It shares the game's title, and must not touch the game's options.
    with TemporaryDirectory() as folder:
        game._save_folder = Path(folder)  # noqa: SLF001
        game.run()
