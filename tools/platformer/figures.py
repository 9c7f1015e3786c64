"""The hero, the enemies and the props."""

import math
import random

from paint import INK, Picture, box, join, mix, oval, poly, sheet, soften, stroke
from shapely import affinity

FUR, CREAM, SOCK, SCARF = "#ff8f3a", "#fff3dc", "#6b3f3a", "#25b9c4"
WOOD, STONE, LEAF, GOLD = "#d09a58", "#9aa3bd", "#5cbf54", "#ffd23e"


def fox(stride=0.0, bob=0.0, tail=0.0, lift=0.0, blink=False):
    p = Picture(1.5, 1.5)

    def up(form):
        return affinity.translate(form, 0, bob)

    def leg(x, phase, color):
        foot = (
            x + 0.17 * math.sin(phase),
            0.1 + lift + (0.07 * max(0, math.cos(phase)) if stride else 0),
        )
        p.solid(
            stroke((x, 0.3 + bob), foot, width=0.13) | oval(foot[0] + 0.03, foot[1], 0.095, 0.065),
            color,
        )

    def swish(form):
        return up(affinity.rotate(form, tail, (-0.15, 0.35)))

    brush = join(
        oval(-0.4, 0.47, 0.27, 0.16, -32), poly((-0.68, 0.76), (-0.62, 0.48), (-0.4, 0.64))
    )
    p.solid(swish(soften(brush, 0.02)), FUR)
    p.fill(swish(soften(brush, 0.02) & oval(-0.68, 0.72, 0.21)), CREAM)
    leg(0.08, stride + math.pi if stride else 0, mix(SOCK, INK, 0.4))
    p.solid(up(oval(0, 0.42, 0.22, 0.23)), FUR)
    p.fill(up(oval(0.08, 0.39, 0.115, 0.15)), CREAM)
    leg(-0.08, stride, SOCK)
    p.solid(
        up(stroke((-0.02, 0.5), (-0.02 - 0.13 * math.sin(stride), 0.38 + 2 * lift), width=0.1)),
        SOCK,
    )
    p.solid(up(stroke((-0.12, 0.6), (-0.33, 0.56 + tail / -150), width=0.1)), SCARF)
    p.solid(up(box(-0.21, 0.53, 0.23, 0.68, 0.06)), SCARF)
    for x, lean in ((0.2, 0.05), (-0.12, -0.08)):
        ear = poly((x - 0.15, 1.0), (x + lean, 1.42), (x + 0.16, 1.0), radius=0.03)
        p.solid(up(ear), FUR)
        p.fill(up(ear.buffer(-0.055)), SOCK)
    cheeks = poly((-0.37, 0.76), (0, 1.0), (0.5, 0.8), (0.2, 0.63), (-0.1, 0.63), radius=0.03)
    head = join(oval(0.03, 0.88, 0.31, 0.26), cheeks)
    p.solid(up(head), FUR)
    p.fill(up(head & join(oval(0.3, 0.68, 0.28, 0.15), oval(-0.1, 0.66, 0.3, 0.14))), CREAM)
    p.fill(up(oval(0.44, 0.81, 0.05, 0.04)), INK)
    for x in (0.03, 0.23):
        p.fill(up(oval(x, 0.9, 0.042, 0.012 if blink else 0.066)), INK)
        if not blink:
            p.fill(up(oval(x + 0.012, 0.925, 0.017)), "white")
    return p.done()


def hero():
    """Four frames of standing, eight of running, a rise and a fall."""
    idle = [fox(bob=-0.012 * b, tail=4 * b, blink=i == 3) for i, b in enumerate((0, 1, 2, 1))]
    phases = [math.tau * (i + 0.5) / 8 for i in range(8)]
    run = [fox(t, 0.025 * math.cos(2 * t), 14 + 6 * math.sin(2 * t)) for t in phases]
    return sheet([*idle, *run, fox(-1.2, 0.02, 22, 0.04), fox(1.9, 0.02, -14, 0.07)], 7)


def slime(squash):
    p = Picture(1.25, 1)
    height = 0.68 - squash
    body = soften(oval(0, 0.16, 0.46 + squash / 2, height - 0.14) & box(-1, 0.03, 1, 1), 0.1)
    p.solid(body, "#b06be8", shade=0.09)
    p.fill(oval(-0.2, height - 0.16, 0.09, 0.045, 35), "#f0dcff")
    for x, slant in ((0.04, -1), (0.27, 1)):
        p.fill(oval(x, height / 2, 0.085, 0.1), "white")
        p.fill(oval(x + 0.025, height / 2 - 0.01, 0.042, 0.055), INK)
        brow = ((x + side * 0.08, height / 2 + 0.11 + 0.03 * side * slant) for side in (-1, 1))
        p.fill(stroke(*brow, width=0.04), INK)
    return p.done()


def bee(flap):
    p = Picture(1.25, 1)
    for x, turn in ((0.06, -15), (-0.1, 20)):
        wing = affinity.rotate(oval(x, 0.76, 0.1, 0.18), turn + flap, (x, 0.58))
        p.solid(wing, "#e4f6ff", line=0.02, shade=0.03)
    p.solid(poly((-0.55, 0.4), (-0.3, 0.5), (-0.3, 0.32)), STONE)
    body = oval(0, 0.42, 0.36, 0.26)
    p.solid(body, GOLD)
    for x in (-0.22, -0.02):
        p.fill(body & (oval(x + 0.3, 0.42, 0.36, 0.5) - oval(x + 0.4, 0.42, 0.36, 0.5)), INK)
    p.fill(oval(0.21, 0.45, 0.045, 0.06), INK)
    p.fill(stroke((0.13, 0.56), (0.28, 0.51), width=0.035), INK)
    return p.done()


def coin(turn):
    p = Picture(0.75, 0.75)
    width = max(0.2, abs(math.cos(turn)))
    p.solid(oval(0, 0.375, 0.27 * width, 0.29), GOLD)
    p.fill(oval(0, 0.375, 0.18 * width, 0.2) - oval(0, 0.365, 0.15 * width, 0.18), "#e69a1f")
    p.fill(box(-0.035 * width, 0.27, 0.035 * width, 0.48), "#fff6c0")
    return p.done()


def heart(color):
    p = Picture(0.75, 0.75)
    tip = poly((-0.28, 0.38), (0, 0.06), (0.28, 0.38), (0, 0.5))
    p.solid(soften(join(oval(-0.14, 0.48, 0.17), oval(0.14, 0.48, 0.17), tip), 0.04), color)
    p.fill(oval(-0.16, 0.53, 0.06, 0.035, 40), mix(color, "#ffffff", 0.6))
    return p.done()


def crate():
    p = Picture(1, 1)
    p.solid(box(-0.47, 0.03, 0.47, 0.97, 0.05), mix(WOOD, SOCK, 0.3))
    for x in (-0.13, 0.13):
        p.fill(stroke((x, 0.1), (x, 0.9), width=0.02), SOCK)
    p.solid(stroke((-0.34, 0.16), (0.34, 0.84), width=0.14), WOOD, line=0.018, shade=0.03)
    frame = box(-0.47, 0.03, 0.47, 0.97, 0.05) - box(-0.33, 0.17, 0.33, 0.83)
    p.solid(frame, WOOD, line=0.02, shade=0.03)
    p.fill(join(*(oval(x, y, 0.022) for x in (-0.4, 0.4) for y in (0.1, 0.9))), SOCK)
    return p.done()


def raft():
    p = Picture(3, 0.5)
    p.solid(box(-1.2, 0.04, 1.2, 0.3, 0.1), mix(STONE, INK, 0.3))
    p.solid(box(-1.47, 0.2, 1.47, 0.47, 0.08), STONE)
    p.fill(join(*(box(x - 0.2, 0.3, x + 0.2, 0.38, 0.035) for x in (-0.9, 0, 0.9))), "#8ff7ff")
    return p.done()


def gate():
    p = Picture(1, 3)
    for x in (-0.26, 0, 0.26):
        p.solid(
            poly((x - 0.07, 3), (x - 0.07, 0.2), (x, 0.02), (x + 0.07, 0.2), (x + 0.07, 3)),
            "#77809e",
        )
    for y in (0.6, 1.5, 2.4):
        p.solid(box(-0.42, y - 0.09, 0.42, y + 0.09, 0.04), WOOD, shade=0.04)
    p.solid(oval(0, 1.5, 0.2), "#ff5a5f")
    return p.done()


def lever(lean, color):
    p = Picture(1, 1)
    p.solid(stroke((0, 0.12), (lean, 0.72), width=0.08), WOOD, shade=0.03)
    p.solid(oval(lean, 0.76, 0.13), color)
    p.solid(oval(0, 0, 0.33, 0.3), STONE)
    return p.done()


def flag(color, wave):
    p = Picture(2, 2)
    xs = [i / 12 * 0.85 for i in range(13)]
    ripple = [0.07 * x * math.sin(7 * x - wave) for x in xs]
    upper = [(x, 1.78 - 0.3 * x + r) for x, r in zip(xs, ripple, strict=True)]
    lower = [(x, 1.2 + 0.3 * x + r) for x, r in zip(xs, ripple, strict=True)]
    p.solid(poly(*upper, *lower[::-1]), color)
    p.solid(box(-0.04, 0, 0.04, 1.85), CREAM, shade=0.03)
    p.solid(oval(0, 1.87, 0.08), GOLD)
    p.solid(oval(0, 0, 0.22, 0.15), STONE)
    return p.done()


def den():
    p = Picture(4, 3)
    p.solid(box(0.7, 1.8, 1.1, 2.75, 0.05), STONE)
    mound = oval(0, 0, 1.9, 2.5)
    p.solid(mound, "#e8c48c", shade=0.15)
    thatch = join(
        box(-2, 1.8, 2, 3), *(oval(i * 0.42, 1.85 - 0.045 * i * i, 0.3) for i in range(-4, 5))
    )
    p.solid(mound.buffer(0.05) & thatch, LEAF, shade=0.12)
    p.solid(oval(0, 0.62, 0.72, 0.8), STONE)
    p.solid(oval(0, 0.6, 0.56, 0.66), "#d9534f")
    p.fill(join(*(stroke((x, 0), (x, 1.17), width=0.02) for x in (-0.2, 0.2))), "#8f3038")
    p.solid(oval(0.36, 0.55, 0.055), GOLD, line=0.015)
    for x in (-1.2, 1.2):
        p.solid(oval(x, 0.75, 0.24), "#fff0a0", line=0.05)
        p.fill(box(x - 0.02, 0.5, x + 0.02, 1) | box(x - 0.25, 0.73, x + 0.25, 0.77), SOCK)
    return p.done()


def foliage(p, blobs, color):
    p.solid(join(*(oval(*blob) for blob in blobs)), color, shade=0.22, line=0.03)
    chance = random.Random(len(blobs))
    for x, y, radius in blobs:
        x, y = x + chance.uniform(-0.3, 0.1) * radius, y + chance.uniform(0.1, 0.4) * radius
        p.fill(
            oval(x, y, radius * 0.4) - oval(x + 0.03, y - 0.08, radius * 0.44),
            mix(color, "#f4ffb0", 0.4),
        )


def tree():
    p = Picture(4, 5)
    trunk = poly((-0.42, -0.1), (-0.22, 0.5), (-0.17, 3), (0.17, 3), (0.22, 0.5), (0.42, -0.1))
    p.solid(trunk | stroke((0, 1.5), (0.75, 2.5), width=0.18), "#9a6444", shade=0.16)
    crown = [
        (-1.1, 2.9, 0.78),
        (1.1, 2.95, 0.8),
        (0, 2.9, 0.8),
        (-0.6, 3.8, 0.85),
        (0.5, 3.95, 0.92),
    ]
    foliage(p, crown, "#48ad5c")
    for x, y in ((-1.2, 2.8), (0.2, 3.3), (0.9, 4.0), (-0.6, 4.0), (1.3, 2.8)):
        p.solid(oval(x, y, 0.09), "#ff6b5e", line=0.015, shade=0.03)
    return p.done()


def bush():
    p = Picture(2, 1)
    foliage(p, [(-0.55, 0.15, 0.4), (0, 0.35, 0.55), (0.58, 0.12, 0.37)], "#3fa35c")
    return p.done()


def sign():
    p = Picture(1, 1.25)
    p.solid(box(-0.06, -0.1, 0.06, 1.15), mix(WOOD, SOCK, 0.4))
    p.solid(box(-0.43, 0.5, 0.43, 1.05, 0.06), WOOD)
    p.fill(
        stroke((-0.24, 0.78), (0.1, 0.78), width=0.09)
        | poly((0.05, 0.94), (0.3, 0.78), (0.05, 0.62)),
        CREAM,
    )
    return p.done()


def pictures():
    turns = [math.tau * i / 4 for i in range(4)]
    return {
        "hero": hero(),
        "slime": sheet([slime(0.06 * math.sin(t)) for t in turns]),
        "bee": sheet([bee(0), bee(35)]),
        "coin": sheet([coin(math.pi * i / 6) for i in range(6)]),
        "heart": sheet([heart("#ff4f6d"), heart("#6d6480")]),
        "lever": sheet([lever(-0.3, "#ff5a5f"), lever(0.3, "#6be36b")]),
        "flag": sheet([flag(color, t) for color in ("#c8c4d8", SCARF) for t in turns], 4),
        "crate": crate(),
        "raft": raft(),
        "gate": gate(),
        "den": den(),
        "tree": tree(),
        "bush": bush(),
        "sign": sign(),
    }
