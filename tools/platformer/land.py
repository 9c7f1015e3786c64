"""The tiles and the distant scenery."""

import math
import random

import numpy as np
import shapely
from figures import CREAM, SOCK, STONE, WOOD
from paint import INK, Picture, box, join, mix, oval, poly, stroke
from PIL import Image, ImageColor, ImageFilter
from shapely import affinity

TILE = 64
EARTH, GRASS = "#b9784a", "#74d14c"


def earth(cells, variant):
    """The middle tile of a 3 by 3 patch, from each cell's (left, right) height or None."""
    p = Picture(3, 3, TILE)
    forms = [
        shapely.Polygon([(x - 0.5, y), (x + 0.5, y), (x + 0.5, y + h[1]), (x - 0.5, y + h[0])])
        for (x, y), h in zip(((x, y) for y in range(3) for x in (-1, 0, 1)), cells, strict=True)
        if h
    ]
    ground = join(*(form.buffer(0.004, join_style="mitre") for form in forms))
    ground = ground.buffer(-0.1).buffer(0.1)
    mask = p.mask(ground)
    p.fill(box(-2, 0, 2, 3), EARTH)
    chance = random.Random(variant)
    for x, y in chance.sample(
        [(-0.25, 1.25), (0.22, 1.3), (-0.2, 1.72), (0.26, 1.74)], 1 + variant % 3
    ):
        size = chance.uniform(0.05, 0.13)
        p.fill(oval(x, y - 0.025, size * 1.3, size), mix(EARTH, INK, 0.2))
        p.fill(oval(x, y, size * 1.3, size), mix(EARTH, CREAM, 0.16))
    pixels = np.array(p.image, dtype=float)

    def blend(color, amount):
        pixels[..., :3] += (ImageColor.getrgb(color) - pixels[..., :3]) * amount[..., None]

    inward = np.array(mask.filter(ImageFilter.GaussianBlur(0.3 * p.scale))) / 255
    blend("#5d3a3c", 0.55 * np.clip(2 * inward - 1, 0, 1) ** 2)
    rows = np.arange(mask.height)[:, None]
    air = np.where((np.array(mask) == 0) & (rows > 0.2 * p.scale), rows, -mask.height)
    depth = (rows - np.maximum.accumulate(air)) / p.scale
    fringe = 0.22 + 0.1 * np.abs(np.sin(3 * np.pi * np.arange(mask.width) / p.scale))
    blend(INK, 0.3 * (depth < fringe + 0.09))
    blend("#3f9e45", 1.0 * (depth < fringe))
    blend(GRASS, 1.0 * (depth < fringe - 0.06))
    blend("#b9ef6b", 1.0 * (depth < 0.1))
    blend(INK, 0.65 * (np.array(p.mask(ground.buffer(-0.03))) == 0))
    pixels[..., 3] = mask
    p.image = Image.fromarray(pixels.astype(np.uint8))
    return p.done().crop((TILE, TILE, 2 * TILE, 2 * TILE))


def plank(left_end, right_end):
    p = Picture(1, 1, TILE)
    if left_end or right_end:
        x = -0.2 if left_end else 0.2
        p.solid(box(x - 0.08, 0.52, x + 0.08, 0.9, 0.04), mix(WOOD, SOCK, 0.45))
    p.solid(box(-0.47 if left_end else -1, 0.7, 0.47 if right_end else 1, 0.97, 0.08), WOOD)
    p.fill(stroke((-0.1, 0.85), (0.2, 0.85), width=0.02) | oval(-0.3, 0.85, 0.025), SOCK)
    return p.done()


def bricks():
    p = Picture(1, 1, TILE)
    p.fill(box(-1, -1, 1, 2), mix(STONE, INK, 0.6))
    for left, bottom, tone in ((-0.5, 0.5, 0), (-1, 0, 0.12), (0, 0, 0.12)):
        brick = box(left + 0.025, bottom + 0.025, left + 0.975, bottom + 0.475, 0.06)
        p.solid(brick, mix(STONE, INK, tone), line=0)
    return p.done()


def spikes():
    p = Picture(1, 1, TILE)
    for x in (-0.32, 0, 0.32):
        p.solid(
            poly((x - 0.15, -0.05), (x, 0.56), (x + 0.15, -0.05), radius=0.01), "#dfe6f5", shade=0.1
        )
    return p.done()


def plant(variant):
    p, chance = Picture(1, 1, TILE), random.Random(variant)
    for _ in range(2):
        x = chance.uniform(-0.25, 0.25)
        for lean in (-0.13, 0.01, 0.14):
            tip = x + lean, chance.uniform(0.16, 0.3)
            p.fill(poly((x + lean / 3 - 0.045, 0), tip, (x + lean / 3 + 0.045, 0)), "#4fb348")
    if petal := (None, "#ffffff", "#ff8fb3", "#ffe066", None)[variant]:
        p.fill(stroke((0.1, 0), (0.13, 0.4), width=0.035), "#3f9e45")
        turns = [math.tau * i / 5 for i in range(5)]
        p.fill(
            join(
                *(oval(0.13 + 0.08 * math.sin(t), 0.42 + 0.08 * math.cos(t), 0.055) for t in turns)
            ),
            petal,
        )
        p.fill(oval(0.13, 0.42, 0.045), "#f5a623")
    if variant == 4:
        p.solid(box(-0.05, -0.1, 0.05, 0.2), CREAM, line=0.02)
        p.solid(oval(0, 0.17, 0.18, 0.17) & box(-1, 0.16, 1, 1), "#f0564f", line=0.02)
        p.fill(oval(-0.06, 0.26, 0.03) | oval(0.07, 0.23, 0.025), CREAM)
    return p.done()


WIDTH = 24


def wrapped(form):
    return join(*(affinity.translate(form, shift) for shift in (-WIDTH, 0, WIDTH)))


def swell(x, level, size, phase):
    turn = math.tau * x / WIDTH
    return level + size * (math.sin(2 * turn + phase) + 0.5 * math.sin(3 * turn + 2 * phase))


def hills(color, level, seed, tree_size):
    p, chance = Picture(WIDTH, 16, TILE), random.Random(seed)
    xs = np.linspace(-WIDTH / 2 - 1, WIDTH / 2 + 1, 200)
    for index in range(14):
        x, size = (
            (index + chance.random()) * WIDTH / 14 - WIDTH / 2,
            tree_size * chance.uniform(0.6, 1.2),
        )
        y = swell(x, level, 0.6, seed) - 0.1
        tiers = (
            poly(
                (x - w * size, y + b * size),
                (x, y + (b + 1.1) * size),
                (x + w * size, y + b * size),
                radius=0.04,
            )
            for w, b in ((0.6, 0.2), (0.48, 0.7), (0.36, 1.15))
        )
        p.fill(
            wrapped(join(*tiers, box(x - 0.06, y - 0.3, x + 0.06, y + 0.4))),
            mix(color, "#2a7f86", 0.25),
        )
    land = poly((xs[0], -1), *((x, swell(x, level, 0.6, seed)) for x in xs), (xs[-1], -1))
    p.fill(land, mix(color, "#f4ffc8", 0.25))
    p.fill(affinity.translate(land, 0, -0.18), color)
    return p.done()


def mountains():
    p = Picture(WIDTH, 16, TILE)
    for x, top in ((-3, 13.6), (9.5, 14.2), (-8.5, 15.2), (3, 15.6)):
        peak = poly((x - 17, -2), (x, top), (x + 17, -2), radius=0.5)
        edge = [(x + 0.6 * i, top - 1.6 - 0.35 * (i % 2)) for i in range(-4, 5)]
        snow = peak & poly((x - 3, top), *edge, (x + 3, top))
        shadow = poly((x, top), (x + 0.5, top - 2), (x - 0.1, top - 3), (x + 2, -2), (x + 18, -2))
        for form, color in (
            (peak, "#a5c4ea"),
            (peak & shadow, "#94b2e0"),
            (snow, "#f4f9ff"),
            (snow & shadow, "#d5e3f8"),
        ):
            p.fill(wrapped(form), color)
    return p.done()


def clouds():
    p = Picture(WIDTH, 5, TILE)
    for x, y, size in ((-9, 2.8, 1), (-2.5, 0.8, 0.7), (3, 3.2, 0.8), (8.5, 1.2, 1.1)):
        puffs = ((-1.3, 0.2, 0.55), (-0.4, 0.5, 0.85), (0.6, 0.35, 0.65), (1.4, 0.15, 0.42))
        cloud = join(*(oval(x + a * size, y + b * size, r * size) for a, b, r in puffs))
        cloud = (cloud & box(-20, y, 20, 9)).buffer(-0.12).buffer(0.12)
        p.fill(cloud, "#dcecff")
        p.fill(cloud & affinity.translate(cloud, -0.05, 0.16), "white")
    return p.done()


def depths():
    rows = np.linspace((70, 190, 235), (28, 84, 160), 64).astype(np.uint8)
    return Image.fromarray(rows[:, None].repeat(4, axis=1))


def pictures():
    return {
        "depths": depths(),
        "clouds": clouds(),
        "mountains": mountains(),
        "far_hills": hills("#8fd0bd", 12, 1, 0.7),
        "near_hills": hills("#6dbd92", 12, 4, 1.1),
    }
