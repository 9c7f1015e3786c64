"""Show the games, plugins and algorithms that are installed."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.app.listing import print_installed

    print_installed()
    return 0
