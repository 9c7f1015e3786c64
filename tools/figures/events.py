"""The order of the hooks in a step, and the life of a contact, as a tracer hears them."""

from functools import partial

import ecsphys as ep
from ecsphys_plugins.tracer import Tracer
from tools.figures.sheet import (
    BLUE,
    BODY,
    CARD,
    CODE_ADVANCE,
    FAINT,
    GHOST,
    INK,
    MUTED,
    ORANGE,
    SCENERY,
    WIDTH,
    Paint,
    Point,
    Sheet,
)
from tools.figures.view import GAP, View

VETO = Paint(ORANGE, "#fdebdd")

STAGES = {
    "begin": ("Begin", "Your own systems run after this hook."),
    "detection": ("Detection", "Only if game code changed something."),
    "solver": ("Solver", "Applies forces and impulses, and moves bodies."),
    "sleep": ("Sleep", "Puts still islands to sleep."),
    "ccd": ("CCD", "Moves fast bodies back to what they hit."),
    "broadphase": ("Broadphase", "Finds pairs whose fat boxes overlap."),
    "narrowphase": ("Narrowphase", "Finds each pair's contact points."),
    "events": ("Events", "Reports what began, went on and ended."),
    "end": ("End", "Contacts now agree with the poses."),
}

LIFE = {
    "pre_solve": "the solver is about to take it",
    "post_solve": "the solver has taken it",
    "filter_pair": "the fat boxes have come to overlap",
    "filter_manifold": "it has points, at the new pose",
    "contact_begin": "it has begun to touch",
    "contact_persist": "it still touches",
    "contact_end": "it has stopped touching",
}


def hooks_by_stage() -> dict[str, list[str]]:
    """The hooks of one busy step, each once a stage, in the order of their first calls."""
    tracer = Tracer(write=None)
    world = ep.World(plugins=[tracer])

    def box(x: float, y: float, velocity: Point = (0, 0)) -> ep.Entity:
        body = ep.RigidBody(velocity=velocity)
        return world.spawn(ep.Transform((x, y)), body, ep.Collider(ep.Box(1, 1)))

    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    box(0, 0.5)
    leaper = box(3, 0.5)
    world.spawn(ep.Transform((12, 4.6)), ep.Collider(ep.Box(1, 1)))
    box(12, 3, (0, 12))  # for the broadphase to pair with the block above it
    world.step()
    leaper[ep.RigidBody].velocity = (0, 5)
    box(6, 0.5)  # for detection to catch up with
    box(9, 2, (0, -150))  # for CCD to stop

    # A system after each stage notes how many hooks have been heard by then.
    ends: dict[str, int] = {}

    def mark(stage: str, world: ep.World, dt: float) -> None:
        ends[stage] = len(tracer.events)

    world.add_system(partial(mark, "begin"), before="solver")
    for stage in "solver", "sleep", "ccd", "broadphase", "narrowphase":
        world.add_system(partial(mark, stage), after=stage)
    world.step()
    heard = _heard(tracer)
    ends["detection"] = heard.index("collisions_updated") + 1
    ends["events"], ends["end"] = heard.index("step_end"), len(heard)
    cuts = [0, *(ends[stage] for stage in STAGES)]
    spans = zip(STAGES, cuts, cuts[1:], strict=False)
    return {stage: list(dict.fromkeys(heard[start:end])) for stage, start, end in spans}


def draw_step_order() -> Sheet:
    pitch, height, left = 64, 48, 330
    sheet = Sheet("The order of a step", len(STAGES) * pitch + 40)
    pixels = View(sheet, (0, 0), 1)
    for row, (stage, hooks) in enumerate(hooks_by_stage().items()):
        top = GAP + row * pitch
        title, job = STAGES[stage]
        sheet.rect(
            (GAP, top), (left - 2 * GAP - 6, height), GHOST if stage == "detection" else CARD
        )
        sheet.text((18, top + 15), title, INK, "start", 15, bold=True)
        sheet.text((18, top + 34), job, MUTED, "start")
        if row:
            pixels.arrow([(60, pitch - height - top - 2), (60, 2 - top)], MUTED)
        _chips(sheet, hooks, left, top + height / 2)
        if not hooks:
            sheet.text((left, top + height / 2), "No hooks.", MUTED, "start")
    y = len(STAGES) * pitch + 18
    for x, paint, meaning in (left, BODY, "is told"), (left + 110, VETO, "is asked, and may veto"):
        sheet.rect((x, y - 8), (26, 16), paint)
        sheet.text((x + 34, y), meaning, MUTED, "start")
    return sheet


def draw_contact_life() -> Sheet:
    steps, thrown_in, side, scale = 8, 7, 0.1, 520
    left, pitch, ground_level, first_row, row_height = 280, 76, 165, 228, 38
    height = first_row + len(LIFE) * row_height - 4
    sheet = Sheet("The life of a contact", height)
    sheet.rect((GAP, GAP), (WIDTH - 2 * GAP, height - 2 * GAP), CARD)
    for row, (hook, meaning) in enumerate(LIFE.items()):
        y = first_row + row * row_height
        sheet.path([(18, y - 19), (WIDTH - 18, y - 19)], Paint(FAINT, width=1))
        sheet.text((18, y - 8), f"`{hook}`", _paint_of(hook).stroke, "start")
        sheet.text((18, y + 8), meaning, MUTED, "start")

    # A recycled manifold would keep its points beyond the dashed line.
    tracer = Tracer(write=None)
    world = ep.World(plugins=[tracer], settings=ep.Settings(recycle_distance=0))
    ground = world.spawn(ep.Transform((0, -0.015)), ep.Collider(ep.Box(0.13, 0.03)))
    body = ep.RigidBody(velocity=(0, -0.9))
    crate = world.spawn(ep.Transform((0, 0.12)), body, ep.Collider(ep.Box(side, side)))
    for step in range(1, steps + 1):
        if step == thrown_in:
            body.velocity = (0, 1.1)
        world.step()
        heard, x = _heard(tracer), left + (step - 0.5) * pitch
        view = View(sheet, (x, ground_level), scale)
        view.entity(ground, SCENERY)
        view.entity(crate)
        sheet.text((x, 28), f"step {step}", bold=True)
        if step == thrown_in:
            sheet.text((x, 46), "thrown up", MUTED)
        near = "speculative" if "filter_manifold" in heard else "apart"
        sheet.text((x, ground_level + 29), "touching" if world.contacts(crate) else near)
        for row, hook in enumerate(LIFE):
            if hook in heard:
                colour = _paint_of(hook).stroke
                sheet.circle((x, first_row + row * row_height), 6, Paint(colour, colour))
    sheet.text((18, 28), "The life of a contact", INK, "start", 15, bold=True)
    story = "A box lands, rests and is thrown up.\nEach column is the end of a step,\n"
    sheet.text((18, 52), story + "with its hooks from first to last.", MUTED, "start")
    reach = ground_level - scale * world.settings.speculative_distance
    sheet.path([(left, reach), (WIDTH - 16, reach)], Paint(ORANGE, width=1, dashed=True))
    sheet.text((left - 6, reach), "`speculative_distance`", ORANGE, "end")
    return sheet


def _heard(tracer: Tracer) -> list[str]:
    return [event.hook for event in tracer.events]


def _paint_of(hook: str) -> Paint:
    is_veto = hook.startswith("filter_") or hook in ("pre_solve", "time_of_impact")
    return VETO if is_veto else Paint(BLUE, BODY.fill)


def _chips(sheet: Sheet, hooks: list[str], left: float, middle: float) -> None:
    """Set hooks side by side, on as many lines as they need."""
    places, x, line = [], left, 0
    for hook in hooks:
        width = len(hook) * 12 * CODE_ADVANCE + 14
        if x + width > WIDTH - GAP:
            x, line = left, line + 1
        places.append((hook, x, line, width))
        x += width + 6
    for hook, x, own_line, width in places:
        y = middle + (own_line - line / 2) * 26
        sheet.rect((x, y - 11), (width, 22), _paint_of(hook)._replace(width=1))
        sheet.text((x + width / 2, y), f"`{hook}`")
