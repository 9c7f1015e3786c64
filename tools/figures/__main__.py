"""Writes every figure into a folder."""

import argparse
from pathlib import Path

from tools.figures import characters, events, fast_bodies, joints, shapes

FIGURES = {
    "characters": characters.draw,
    "contact-life": events.draw_contact_life,
    "fast-bodies": fast_bodies.draw,
    "joints": joints.draw,
    "shapes": shapes.draw,
    "step-order": events.draw_step_order,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.figures", description=__doc__)
    images = Path(__file__).parents[2] / "docs" / "images"
    parser.add_argument("folder", nargs="?", type=Path, default=images, help="default: docs/images")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, draw in FIGURES.items():
        draw().save(folder / f"{name}.svg")


if __name__ == "__main__":
    main()
