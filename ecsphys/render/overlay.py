"""The debug overlay: what the physics sees, drawn over the game."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from ecsphys import checks
from ecsphys.components.transform import Transform
from ecsphys.render.canvas import Canvas
from ecsphys.render.quads import Doubles, View
from ecsphys.world.outlines import outlines

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.inspection import DebugView, Stats
    from ecsphys.world.world import World

Overlay: TypeAlias = Literal[
    "contacts", "boxes", "tree", "islands", "sleep", "joints", "times", "shapes", "rigid"
]
OVERLAYS: tuple[Overlay, ...] = get_args(Overlay)

FRESH, RECYCLED = "#ff4d5e", "#4dffa6"
BOXES, TREE, ASLEEP, JOINTS = "#ff8ae2", "#ffe98a90", "#0a1440a0", "#5ee7ff"
SHAPES = ("#8dff7a", "#6bb8ff", "#ffffff", "#ffe14d")  # static, kinematic, dynamic, sensor
RIGID = "#ffffffd0"
SELECTED, PLATE, DIM = "#ffb63d", "#0b0f1ed0", "#b8c4ea"
ISLANDS = ("#ff6b6b", "#ffd93d", "#6bff95", "#4dd2ff", "#c58bff", "#ff9f43", "#ffffff")


def draw_insides(
    world: World, names: Collection[str], canvas: Canvas, view: View, pixel: float
) -> None:
    """Draw those of the named overlays that lie in the world. `pixel` is a HUD unit in metres."""
    shown = {checks.choice(name, "debug overlay", OVERLAYS) for name in names}
    if shown - {"times", "shapes"}:
        _insides(world.debug_view(), shown, canvas, pixel)
    if "shapes" in shown:
        x, y = view.width / 2, view.height / 2
        found = outlines(world, (view.x - x, view.y - y, view.x + x, view.y + y))
        canvas.segments(found.starts, found.ends, "#000000a0", width=3.5 * pixel)
        kinds = np.where(found.sensors, len(SHAPES) - 1, found.kinds)
        for kind, color in enumerate(SHAPES):
            chosen = kinds == kind
            canvas.segments(found.starts[chosen], found.ends[chosen], color, width=1.5 * pixel)


def draw_selection(entity: Entity, canvas: Canvas) -> None:
    """Mark an entity's collider and its origin."""
    pixel, found = canvas.size.y / 720, outlines(entity.world, entity)
    for color, width in (("black", 5 * pixel), (SELECTED, 2.5 * pixel)):
        canvas.segments(found.starts, found.ends, color, width=width)
        canvas.circle(entity[Transform].position, width / 2 + 3 * pixel, color)


def draw_frame_rate(frames: Collection[tuple[float, float]], hud: Canvas) -> None:
    """`frames` has the length of each recent frame, and the seconds of work in it."""
    lengths, work = np.array(list(frames)).T
    rate = f"{1 / max(lengths.mean(), 1e-6):.0f} fps"
    detail = f"work {work.mean() * 1000:.1f} ms, worst frame {lengths.max() * 1000:.0f} ms"
    unit = hud.size.y / 720
    right, top = hud.size.x - 16 * unit, hud.size.y - 38 * unit
    hud.rect((right - 250 * unit, top - 52 * unit), (right, top), PLATE, radius=10 * unit)
    left = right - 238 * unit
    hud.text(rate, (left, top - 17 * unit), size=18 * unit, anchor="left", bold=True)
    hud.text(detail, (left, top - 38 * unit), size=14 * unit, color=DIM, anchor="left")


def draw_times(world: World, names: Collection[str], hud: Canvas) -> None:
    if "times" in names:
        _times(world.stats, hud)


def _insides(view: DebugView, shown: set[Overlay], canvas: Canvas, pixel: float) -> None:
    if "sleep" in shown:
        asleep = view.body_asleep
        canvas.circles(view.body_centers[asleep], view.body_radii[asleep] * 0.6, ASLEEP)
    if "tree" in shown:
        _boxes(canvas, view.tree_boxes, TREE, pixel)
    if "boxes" in shown:
        _boxes(canvas, view.boxes, BOXES, pixel)
    if "rigid" in shown:
        _braces(canvas, view.body_centers[view.body_rigid], pixel)
    if "islands" in shown:
        for index, color in enumerate(ISLANDS):
            members = view.body_islands % len(ISLANDS) == index
            canvas.circles(view.body_centers[members], 5 * pixel, "black")
            canvas.circles(view.body_centers[members], 4 * pixel, color)
    if "joints" in shown:
        lines = view.joint_lines
        starts, ends = lines[:, :-1].reshape(-1, 2), lines[:, 1:].reshape(-1, 2)
        canvas.segments(starts, ends, JOINTS, width=1.5 * pixel)
        canvas.circles(lines[:, 1:3].reshape(-1, 2), 3.5 * pixel, JOINTS)
    if "contacts" in shown:
        for chosen, color in ((view.contact_recycled, RECYCLED), (~view.contact_recycled, FRESH)):
            points = view.contact_points[chosen]
            tips = points + view.contact_normals[chosen] * (12 * pixel)
            canvas.segments(points, tips, color, width=1.5 * pixel)
            canvas.circles(points, 3 * pixel, color)


def _boxes(canvas: Canvas, boxes: Doubles, color: str, pixel: float) -> None:
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    following = np.roll(corners, 1, axis=1)
    canvas.segments(corners.reshape(-1, 2), following.reshape(-1, 2), color, width=pixel)


def _braces(canvas: Canvas, centers: Doubles, pixel: float) -> None:
    """A cross on each, which shows round an island's dot."""
    arms = np.array([[1.0, 1.0], [1.0, -1.0]]) * (7 * pixel)
    starts, ends = ((centers[:, None] + side * arms).reshape(-1, 2) for side in (-1, 1))
    canvas.segments(starts, ends, "black", width=4 * pixel)
    canvas.segments(starts, ends, RIGID, width=2 * pixel)


def _times(stats: Stats, hud: Canvas) -> None:
    lines = [
        *((name, f"{seconds * 1000:.2f} ms") for name, seconds in stats.times.items()),
        ("step", f"{sum(stats.times.values()) * 1000:.2f} ms"),
        ("awake / bodies", f"{stats.awake_bodies} / {stats.bodies}"),
        ("contacts", str(stats.contacts)),
        ("recycled / pairs", f"{stats.recycled_contacts} / {stats.pairs}"),
        ("rigid / islands", f"{stats.rigid_islands} / {stats.islands}"),
        ("joints", str(stats.joints)),
    ]
    unit = hud.size.y / 720
    right, top = hud.size.x - 16 * unit, hud.size.y - 96 * unit
    low = right - 250 * unit, top - (20 * len(lines) + 16) * unit
    hud.rect(low, (right, top), PLATE, radius=10 * unit)
    for index, (label, value) in enumerate(lines):
        y = top - (18 + 20 * index) * unit
        hud.text(label, (right - 238 * unit, y), size=15 * unit, color=DIM, anchor="left")
        hud.text(value, (right - 12 * unit, y), size=15 * unit, anchor="right")
