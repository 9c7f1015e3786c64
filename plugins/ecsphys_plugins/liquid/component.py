"""The component, which holds the particles."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import ecsphys as ep
from ecsphys.errors import InvalidValueError, LimitError

MOST_PARTICLES = 200_000

Doubles = NDArray[np.float64]


@dataclass(init=False, eq=False, repr=False)
class Liquid:
    """A body of liquid. Each particle stands for a square of it, `spacing` metres wide.

    `viscosity` goes from 0 for water to 1 for syrup. More `substeps` make it squash less. It meets
    the solid fixtures whose category is in `mask`. A colour of None is not drawn.
    """

    spacing: float
    density: float
    viscosity: float
    substeps: int
    mask: int
    color: Any
    foam: Any
    positions: Doubles
    """(n, 2), in the world. Edit it, or assign another array with as many rows."""
    velocities: Doubles

    def __init__(
        self,
        spacing: float = 0.15,
        density: float = 2.0,
        viscosity: float = 0.0,
        *,
        substeps: int = 6,
        mask: int = 2**64 - 1,
        color: Any = "#3d9bff",
        foam: Any = "#d6efff",
    ) -> None:
        self.spacing, self.density, self.viscosity = spacing, density, viscosity
        self.substeps, self.mask, self.color, self.foam = substeps, mask, color, foam
        self.positions, self.velocities = np.zeros((0, 2)), np.zeros((0, 2))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("spacing", "density"):
            value = ep.checks.positive(value, name)
        elif name == "viscosity" and (value := ep.checks.non_negative(value, name)) > 1:
            raise InvalidValueError(f"viscosity must be from 0 to 1, not {value}.")
        elif name == "substeps":
            value = ep.checks.integer(value, name, 1, 64)
        elif name == "mask":
            value = ep.Filter(mask=value).mask
        elif name in ("color", "foam") and value is not None:
            ep.Style(value)  # This checks it.
        elif name in ("positions", "velocities"):
            value = ep.checks.array(value, name, -1, 2).copy()
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"<Liquid of {len(self)} particles>"

    @property
    def particle_mass(self) -> float:
        return self.density * self.spacing * self.spacing

    def add(self, points: ArrayLike, velocity: ArrayLike = (0.0, 0.0)) -> None:
        """Add particles at (n, 2) points, with one velocity or n of them."""
        places = ep.checks.array(points, "points", -1, 2)
        self._check_room(len(places))
        rows = np.asarray(velocity, object).ndim == 2
        speeds = ep.checks.array(
            velocity if rows else [velocity], "velocity", len(places) if rows else 1, 2
        )
        self.positions = np.concatenate([self.positions, places])
        self.velocities = np.concatenate([self.velocities, np.broadcast_to(speeds, places.shape)])

    def fill(
        self, low: Iterable[float], high: Iterable[float], velocity: ArrayLike = (0.0, 0.0)
    ) -> int:
        """Fill the box between two corners, and return how many particles that took."""
        corners = np.array([ep.checks.pair(low, "low"), ep.checks.pair(high, "high")])
        size = corners[1] - corners[0]
        if (size < 0).any():
            raise InvalidValueError(f"fill goes from low to high, not from {low} to {high}.")
        columns, rows = (math.floor(side / self.spacing + 1e-9) for side in size.tolist())
        self._check_room(columns * rows)
        if columns * rows:
            y, x = np.divmod(np.arange(columns * rows), columns)
            # A square lattice would stand like a crystal, so its rows are staggered.
            x = x + np.where(y % 2, 0.2, -0.2)
            self.add(corners[0] + (np.stack([x, y], axis=1) + 0.5) * self.spacing, velocity)
        return int(columns * rows)

    def remove(self, chosen: ArrayLike) -> None:
        """Remove the particles for which an (n,) array of bools is true."""
        gone = np.asarray(chosen)
        if gone.dtype != bool or gone.shape != (len(self),):
            raise InvalidValueError(f"remove takes {len(self)} bools, one for each particle.")
        self.positions, self.velocities = self.positions[~gone], self.velocities[~gone]

    def _check_room(self, more: int) -> None:
        if len(self) + more > MOST_PARTICLES:
            raise LimitError(
                f"A Liquid holds at most {MOST_PARTICLES:,} particles, not {len(self) + more:,};"
                " give it a wider spacing."
            )
