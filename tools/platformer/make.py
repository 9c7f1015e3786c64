"""Draw the platformer's art and lay out its levels: `python tools/platformer/make.py`.

The maps that it writes are ordinary Tiled files. Running it again overwrites edits made in Tiled.
"""

from pathlib import Path

import figures
import land
from tmx import LandTiles, Level, write_props

ASSETS = Path(__file__).parents[2] / "games/ecsphys_games/platformer/assets"


def meadow(tiles):
    level = Level(tiles, (94, 18), "Clover Meadow", sky="#ff4aa8f0", horizon="#d8f3ff")
    put, ground, ramp, coins = level.put, level.ground, level.ramp, level.coins
    ground(0, 12, 4)
    put("hero", 4, 4)
    put("sign", 7, 4, text="Arrows run. Hold Space to jump higher.")
    coins((9, 5), (10, 6), (11, 6.4), (12, 6.2))
    ramp(12, 16, 4, 6)
    ground(16, 22, 6)
    put("slime", 20, 6, route=level.route((17, 6), (21.5, 6)))
    coins((18, 8.5), (19, 8.8), (20, 8.5))
    ramp(22, 24, 6, 4)
    ground(24, 30, 4)
    level.planks(26, 30, 6)
    level.planks(27, 30, 8)
    coins((27, 6.7), (28.5, 8.7))
    ground(30, 36, 10)
    put("flag", 33, 10)
    ramp(36, 38, 10, 8)
    ground(38, 41, 8)
    put("raft", 42.5, 7.5, route=level.route((42.5, 7.5), (50.5, 7.5)))
    coins((44.5, 8.8), (46.5, 8.8), (48.5, 8.8), (46.5, 10.8))
    ground(52, 56, 8)
    put("flag", 54, 8)
    ramp(56, 60, 8, 6)
    ground(60, 62, 6)
    put("sign", 60.8, 6, text="Tap Space to swim. Hold Down to dive.")
    ground(62, 71, 2)
    level.water(62, 71, 2, 5.6)
    put("crate", 65, 5.2)
    put("crate", 67.5, 5.2)
    coins((64.5, 3), (66.5, 2.8), (68.5, 3), (66.5, 8))
    ground(71, 94, 6)
    put("slime", 75, 6, route=level.route((74, 6), (78, 6)))
    level.planks(78, 81, 8)
    level.bricks(83, 86, 9, 18)
    put("lever", 79.5, 8, opens=put("gate", 83.5, 6))
    coins((85, 6.7), (86, 6.7), (87, 6.7))
    put("den", 90.5, 6)
    for x, y, scale in ((1.5, 4, 1.1), (17.5, 6, 0.9), (35, 10, 0.8), (53, 8, 1), (73.5, 6, 1.1)):
        put("tree", x, y, scale)
    for x, y in ((10, 4), (25.2, 4), (31.3, 10), (39.5, 8), (76.5, 6), (81.5, 6), (87.5, 6)):
        put("bush", x, y)
    return level


def heights(tiles):
    colors = {"sky": "#ff51459e", "horizon": "#ffc48a", "haze": "#dc9ce0", "light": "#ffdcd0"}
    level = Level(tiles, (86, 22), "Amber Heights", **colors)
    put, ground, ramp, coins = level.put, level.ground, level.ramp, level.coins
    ground(0, 14, 4)
    put("hero", 3, 4)
    put("sign", 5.5, 4, text="Too high? Push the crate.")
    put("crate", 9, 4)
    coins((13.3, 6.5), (15, 8), (16, 8))
    ground(14, 34, 7)
    put("slime", 19, 7, route=level.route((17.5, 7), (20.5, 7)))
    level.spikes(23, 25, 7)
    level.spikes(29, 31, 7)
    coins((23, 9.3), (24, 9.8), (25, 9.3), (29, 9.3), (30, 9.8), (31, 9.3))
    put("bee", 27, 10, route=level.route((27, 10), (27, 12)))
    ground(34, 37, 6)
    put("raft", 35.5, 6.5, route=level.route((35.5, 6.5), (35.5, 12.5)))
    coins((35.5, 9.5), (35.5, 11), (35.5, 12.5))
    ground(37, 44, 13)
    put("flag", 39, 13)
    put("sign", 42.5, 13, text="Down drops through planks.")
    level.planks(44, 47, 13)
    level.planks(44, 47, 9)
    coins((45.5, 11), (45.5, 7.5))
    ground(44, 50, 5)
    ground(47, 58, 22, bottom=9)
    ground(58, 63, 22, bottom=10)
    level.cave(43, 62, 1, 12)
    ground(50, 57, 2)
    level.water(50, 57, 2, 4.6)
    put("crate", 52.5, 4.2)
    put("bee", 53, 7.2, route=level.route((51, 7.2), (55, 7.2)))
    coins((51.5, 2.8), (53.5, 2.8), (55.5, 2.8))
    ground(57, 62, 5)
    put("flag", 58.5, 5)
    ramp(62, 68, 5, 8)
    coins((63, 6.3), (65, 7.3), (67, 8.3))
    ground(68, 86, 8)
    put("slime", 71, 8, route=level.route((70, 8), (74, 8)))
    level.bricks(76, 79, 11, 22)
    put("lever", 60.8, 5, opens=put("gate", 76.5, 8))
    put("den", 82.5, 8)
    for x, y, scale in ((1.5, 4, 1), (21, 7, 1.1), (41, 13, 0.9), (69.5, 8, 1)):
        put("tree", x, y, scale)
    for x, y in ((11, 4), (15.5, 7), (27, 7), (32.7, 7), (73.5, 8), (79.8, 8)):
        put("bush", x, y)
    return level


def main():
    pictures = figures.pictures() | land.pictures()
    for name, picture in pictures.items():
        picture.save(ASSETS / f"{name}.png", optimize=True)
    write_props(ASSETS, pictures)
    tiles = LandTiles()
    for build in (meadow, heights):
        build(tiles).write(ASSETS / f"{build.__name__}.tmx", pictures)
    tiles.write(ASSETS)


if __name__ == "__main__":
    main()
