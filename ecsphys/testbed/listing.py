"""`ecsphys testbed --list`: every scene with its caption."""

from itertools import groupby

from ecsphys.errors import PluginError
from ecsphys.testbed.scenes import caption, catalog


def print_scenes() -> None:
    demos = catalog()
    width = max(map(len, demos))
    for group, members in groupby(demos.items(), lambda item: item[1].group):
        print(group)
        for name, demo in members:
            try:
                about = caption(demo.load())
            except PluginError as error:
                about = str(error)
            print(f"  {name:{width}}  {about}")
