"""The quality table: each scene, and how it is run."""

import math
import statistics
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from ecsphys.bench.rigs.base import DEFAULTS, MakeRig, Options, Rig
from ecsphys.bench.scenes.quality_contacts import (
    Figures,
    Run,
    bouncing_ball,
    closed_box,
    column,
    corner,
    cradle,
    creep,
    heavy_box,
    mixed_bin,
    momentum,
    plate,
    pyramid,
    resting_impulse,
    rolling_disc,
    seams,
    sliding_block,
    thin_sensor,
    thin_wall,
)
from ecsphys.bench.scenes.quality_joints import pendulum, spring
from ecsphys.bench.scenes.quality_loads import (
    bridge,
    cantilever,
    dropped_load,
    heavy_chain,
    redundant_welds,
    resting_load,
    welded_hub,
)
from ecsphys.bench.scenes.quality_rest import house_of_cards, pit
from ecsphys.geometry.shapes import Box

SPEEDS = (20, 50, 100, 400, 1000)
DENSITIES = (100, 1000, 10_000)

Combine = Callable[[list[float]], float]


class Quality(NamedTuple):
    title: str
    build: Callable[..., Run]
    options: Options = DEFAULTS
    trials: tuple[float, ...] = ()
    """Run once with each of these as the second argument."""
    combine: Combine | tuple[Combine, ...] = sum
    """Makes one figure of the trials' figures. A tuple has one for each figure."""

    def measure(self, make_rig: MakeRig) -> Figures:
        if not self.trials:
            return self.build(make_rig(self.options))()
        runs = [self.build(make_rig(self.options), trial)() for trial in self.trials]
        ways = self.combine if isinstance(self.combine, tuple) else repeat(self.combine)
        return tuple(way(list(figures)) for way, *figures in zip(ways, *runs, strict=False))


_SPACE = Options(gravity=(0, 0))
_PLANK = partial(thin_wall, shape=Box(1, 0.05), spin=30)
_AND_ENERGY = ", mm / energy gained, %"


def _loaded(title: str, build: Callable[..., Run], **layout: int) -> Quality:
    """The worst of each figure, over the densities."""
    return Quality(title + _AND_ENERGY, partial(build, **layout), DEFAULTS, DENSITIES, max)


def _pit(title: str, **layout: Any) -> Quality:
    def build(rig: Rig, seed: int) -> Run:
        run = pit(rig, seed, **layout)
        return lambda: run() * 2

    title += ": awake at 30 s, of 10 / median seconds to sleep"
    combine = (lambda times: times.count(math.inf), statistics.median)
    return Quality(title, build, Options(sleep=True), tuple(range(10)), combine)


QUALITY = {
    "column": Quality("Column of 30 boxes: drift / sag, mm", column),
    "column-8": Quality("The same at 8 sub-steps", column, Options(substeps=8)),
    "pyramid": Quality("Pyramid of base 20: drift / sag, mm", pyramid),
    "heavy": Quality(
        "Box of 100 times the density on a box: sag, mm", partial(heavy_box, density=100)
    ),
    "heavier": Quality("The same at 1,000 times", partial(heavy_box, density=1000)),
    "heavier-16": Quality(
        "At 1,000 times and 16 sub-steps", partial(heavy_box, density=1000), Options(substeps=16)
    ),
    "load": _loaded("Box of 100 to 10,000 times the density on a box: sag", resting_load, base=1),
    "load-pyramid": _loaded("The same on a pyramid of base 5: sag", resting_load),
    "drop": _loaded("The same dropped 2 m on a box: deepest overlap", dropped_load, base=1),
    "drop-pyramid": _loaded("The same on that pyramid: deepest overlap", dropped_load),
    "bin": Quality(
        "60 shapes in a bin: median seconds to sleep",
        mixed_bin,
        Options(sleep=True),
        tuple(range(10)),
        statistics.median,
    ),
    "pit-50": _pit("50 balls in a bin", count=50),
    "pit": _pit("200 balls in a bin", count=200),
    "pit-1000": _pit("1,000 balls in a bin", count=1000),
    "pit-mixed": _pit("200 mixed shapes in a bin", count=200, mixed=True),
    "pit-mixed-1000": _pit("1,000 mixed shapes in a bin", count=1000, mixed=True),
    "cards": Quality("House of cards, five storeys: farthest moved, mm", house_of_cards),
    "wall": Quality(
        "Ball at a 0.1 m wall, 20 to 1,000 m/s: through, of 500", thin_wall, _SPACE, SPEEDS
    ),
    "plank": Quality("Spinning plank at that wall: through, of 500", _PLANK, _SPACE, SPEEDS),
    "plate": Quality("Bullet at a dynamic plate: through, of 500", plate, _SPACE, SPEEDS),
    "plate-all": Quality(
        'The same unflagged, with ccd="all"',
        partial(plate, bullet=False),
        _SPACE._replace(ccd="all"),
        SPEEDS,
    ),
    "sensor": Quality("Ball at 100 m/s across a 0.1 m sensor: seen, of 100", thin_sensor, _SPACE),
    "corner-30": Quality(
        "Ball passing 3 cm from a corner: deflected, of 100",
        partial(corner, clearance=0.03),
        _SPACE,
    ),
    "corner-10": Quality("The same at 1 cm", partial(corner, clearance=0.01), _SPACE),
    "corner-1": Quality("The same at 1 mm", partial(corner, clearance=0.001), _SPACE),
    "closed-box": Quality(
        "50 elastic balls at 100 m/s in a box: escaped / energy kept, %", closed_box, _SPACE
    ),
    "seams": Quality("Box sliding over separate boxes: slowed, of 20", seams),
    "chain": Quality("The same over a chain", partial(seams, chain=True)),
    "bounce": Quality(
        "First apex at e = 0.5, 0.8 and 1: worst error, %",
        bouncing_ball,
        DEFAULTS,
        (0.5, 0.8, 1),
        lambda errors: max(errors, key=abs),
    ),
    "bounce-20": Quality(
        "Twentieth apex at e = 1: error, %", partial(bouncing_ball, restitution=1, bounces=20)
    ),
    "creep": Quality("Block held on 25 degrees: creep, mm", creep),
    "slide": Quality("Block sliding down 28 degrees: error in acceleration, %", sliding_block),
    "roll": Quality("Disc rolling down 20 degrees: error in acceleration, %", rolling_disc),
    "rest": Quality("Resting impulse against m g dt: error, %", resting_impulse),
    "momentum": Quality("Momentum of 20 colliding bodies: relative error", momentum, _SPACE),
    "cradle": Quality(
        "Newton's cradle with 1 cm gaps, struck at 5 m/s: last ball",
        partial(cradle, gap=0.01),
        _SPACE,
    ),
    "cradle-touching": Quality("The same with no gaps", partial(cradle, gap=0), _SPACE),
    "pendulum": Quality("Pendulum from level: error in period / energy lost in 10 s, %", pendulum),
    "spring": Quality(
        "Undamped 1 Hz spring: error in frequency / amplitude after 10 s, %", spring, _SPACE
    ),
    "links": _loaded("20 hinged links, the last 100 to 10,000 times as dense: gap", heavy_chain),
    "links-100": _loaded("The same with 100 links: gap", heavy_chain, count=100),
    "bridge": _loaded("20 hinged planks under 100 to 10,000 times one's mass: gap", bridge),
    "cantilever": Quality(f"Ten links welded level to a wall: droop{_AND_ENERGY}", cantilever),
    "welds": Quality(f"Box held by sixty welds: farthest moved{_AND_ENERGY}", redundant_welds),
    "welds-hub": Quality(
        f"Sixty boxes welded round a turning one: strayed{_AND_ENERGY}", welded_hub, _SPACE
    ),
}
