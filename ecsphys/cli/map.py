"""Summarise a Tiled map: its layers, tiles, objects and colliders."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a map in XML or JSON")
    parser.add_argument("--view", action="store_true", help="also open it in a window")
    parser.add_argument(
        "--solid",
        metavar="LAYER",
        action="append",
        help="make this layer collide, whatever the map's properties say; may be repeated",
    )


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.tiled.summary import load_and_report

    level, terrain = load_and_report(arguments.file, arguments.solid)
    if arguments.view:
        from ecsphys.app.map_viewer import viewer

        viewer(level, terrain).run()
    return 0
