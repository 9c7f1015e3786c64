"""One shot at a thin wall, with no continuous collision, with speculation, and with a sweep."""

import ecsphys as ep
from tools.figures.sheet import BLUE, GHOST, INK, MUTED, ORANGE, SCENERY, Paint, Point, Sheet
from tools.figures.view import Card, cards

BALL, WALL = ep.Circle(0.22), ep.Box(0.1, 1.15)
START, SPEED, STEPS = (-4.0, 0.12), 150, 3
WALL_PLACE = (0.35, START[1])


class Shot:
    """Fires the ball, and records what each step did. Index 0 is the start."""

    def __init__(self, ccd: str) -> None:
        world = ep.World(gravity=(0, 0), settings=ep.Settings(ccd=ccd))
        world.spawn(ep.Transform(WALL_PLACE), ep.Collider(WALL))
        self._place, body = ep.Transform(START), ep.RigidBody(velocity=(SPEED, 0))
        world.spawn(self._place, body, ep.Collider(BALL))
        self.ends = [self._place.position]
        self.solved = [self._place.position]
        """Where the solver put the ball, before any sweep."""
        self.speeds = [body.velocity.length]
        self.gaps: dict[int, float] = {}
        """The separation of each step's contact, if the solver was given one."""
        world.plugins.add(self)
        for _ in range(STEPS):
            world.step()
            self.ends.append(self._place.position)
            self.speeds.append(body.velocity.length)

    @ep.hookimpl
    def pre_solve(self, world: ep.World, contact: ep.Contact) -> None:
        self.gaps[world.step_count] = contact.separations[0]

    @ep.hookimpl
    def step_solved(self) -> None:
        self.solved.append(self._place.position)

    def draw(self, card: Card) -> None:
        card.shape(WALL, (*WALL_PLACE, 0), SCENERY._replace(fill=MUTED))
        notes: list[tuple[Point, list[str]]] = []
        for step, (place, speed) in enumerate(zip(self.ends, self.speeds, strict=True)):
            note = f"{f'step {step}' if step else 'start'}: {speed:.0f} m/s"
            if notes and (place - notes[-1][0]).length < BALL.radius:
                notes[-1][1].append(note)
                continue
            if notes:
                clear = ep.Vec2(BALL.radius + 0.05, 0)
                card.arrow([clear + notes[-1][0], place - clear], BLUE)
            notes.append((place, [note]))
            card.shape(BALL, (*place, 0))
        for (x, y), lines in notes:
            # Beside the wall, a note must keep to its own side.
            anchor, shift = ("end", 0.15) if abs(x - WALL_PLACE[0]) < 0.5 else ("middle", 0)
            card.label((x + shift, y - 0.38), "\n".join(lines), INK, anchor)


def tunnelling(card: Card) -> None:
    card.describe(
        'Tunnelling: `ccd="off"`',
        "Contacts are found only where a step ends. No step ends at the wall, so the ball passes"
        " through it.",
    )
    Shot("off").draw(card)


def speculation(card: Card) -> None:
    card.describe(
        'A speculative contact: `ccd="speculative"`',
        "The contact is made a step early. The solver lets the ball close the gap, and no more.",
    )
    shot = Shot("speculative")
    shot.draw(card)
    step, gap = min(shot.gaps.items())
    rim = shot.ends[step - 1] + ep.Vec2(BALL.radius, 0)
    above = rim + ep.Vec2(0, 0.36)
    card.line([rim, above], Paint(ORANGE, width=0.8))
    card.measure(above, above + ep.Vec2(gap, 0))
    card.label(above + ep.Vec2(-0.1, 0), f"a contact across a gap of {gap:.2f} m", anchor="end")


def sweep(card: Card) -> None:
    card.describe(
        'A sweep: `ccd="static"`, the default',
        "The ball is moved back along its path to the time of impact. It keeps its speed, and the"
        " next step solves the contact.",
    )
    shot = Shot("static")
    shot.draw(card)
    solved, end = max(zip(shot.solved, shot.ends, strict=True), key=lambda at: at[0].x - at[1].x)
    card.shape(BALL, (*solved, 0), GHOST)
    card.label(solved + ep.Vec2(0.35, 0), "where the solver put it", MUTED, "start")
    top = ep.Vec2(0, BALL.radius)
    hop = [solved.lerp(end, i / 12) + top * (1.1 + i * (12 - i) / 50) for i in range(13)]
    card.arrow(hop)
    card.label(solved + ep.Vec2(0, 0.42), "moved back", anchor="start")


def draw() -> Sheet:
    grid = cards("A fast ball and a thin wall", 1, 3, 175, 88)
    for panel, card in zip((tunnelling, speculation, sweep), grid, strict=True):
        panel(card)
    return card.sheet
