"""What an algorithm needs in order to fill each slot, and the arrays that it is given.

An algorithm subclasses none of these: having the methods is enough. A pose is `(x, y, angle)`, and
a normal is a unit vector from A to B.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys.errors import InvalidTypeError
from ecsphys.geometry.base import ConvexShape, read_pose

if TYPE_CHECKING:
    from ecsphys.collision.pairwise import Impact, Manifold, Penetration
    from ecsphys.components.fixture import Fixture
    from ecsphys.geometry.vector import Vec2
    from ecsphys.settings import Settings

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Pose = tuple[float, float, float]


class Broadphase(Protocol):
    """Finds the boxes that overlap."""

    def pairs(self, boxes: Floats, /) -> ArrayLike:
        """Turn (n, 4) boxes of min x, min y, max x, max y into (m, 2) row indices.

        Every two boxes that overlap or touch must be there, in any order. Repeats and pairs that
        do not overlap only cost time.
        """


class IncrementalBroadphase(Broadphase, Protocol):
    """A broadphase that keeps its structure from step to step."""

    def update(self, boxes: Floats, changed: Integers, /) -> ArrayLike:
        """Like `pairs`, but only pairs with a `changed` row are needed.

        A box keeps its row from call to call, and the array only grows. An unused row holds an
        inside-out box, with min x above max x. `changed` lists each row that may differ from the
        last call, new and emptied ones too. `boxes` is read-only.
        """


class ShapePairs(NamedTuple):
    """Pairs of shapes as arrays. A shape is a convex core of vertices, grown by a radius.

    A circle has one vertex, a capsule or segment two, and a polygon's go anticlockwise. Each pair
    has the world's axes and an origin of its own, at A's position.
    """

    vertices: Floats
    """(v, 2)"""
    starts: Integers
    """(n, 2): where A's and B's vertices start."""
    counts: Integers
    """(n, 2): how many each has."""
    radii: Floats
    """(n, 2)"""
    margins: Floats
    """(n,): the gap within which a manifold should have points."""

    @classmethod
    def of(
        cls, pairs: Iterable[tuple[ConvexShape, Pose, ConvexShape, Pose]], margin: float = 0.0
    ) -> ShapePairs:
        """Pack `(shape_a, pose_a, shape_b, pose_b)` tuples. An arc becomes a fine polygon."""
        vertices: list[tuple[float, float]] = []
        counts, radii = [], []
        for shape_a, pose_a, shape_b, pose_b in pairs:
            left, bottom, _ = read_pose(pose_a, "pose_a")
            for shape, pose in ((shape_a, pose_a), (shape_b, pose_b)):
                if not isinstance(shape, ConvexShape):
                    raise InvalidTypeError(f"Expected a convex shape, not {shape!r}.")
                x, y, angle = read_pose(pose, "pose")
                core = (shape.to_polygon(1e-4) if shape._core.arc else shape)._core
                vertices += core.placed((x - left, y - bottom), angle).vertices
                counts.append(len(core.vertices))
                radii.append(core.radius)
        sizes = np.array(counts, np.int64)
        return cls(
            np.array(vertices, np.float64).reshape(-1, 2),
            (sizes.cumsum() - sizes).reshape(-1, 2),
            sizes.reshape(-1, 2),
            np.array(radii, np.float64).reshape(-1, 2),
            np.full(len(counts) // 2, float(margin)),
        )


class Narrowphase(Protocol):
    """Finds how deeply two shapes overlap."""

    def collide(
        self, shape_a: ConvexShape, pose_a: Pose, shape_b: ConvexShape, pose_b: Pose, /
    ) -> Penetration | None:
        """The shortest way out of an overlap, or None. A chain comes a `Segment` at a time."""


class BatchNarrowphase(Narrowphase, Protocol):
    """A narrowphase that takes all of a step's pairs in one call."""

    def collide_batch(self, pairs: ShapePairs, /) -> tuple[ArrayLike, ArrayLike]:
        """(n,) depths and (n, 2) normals; a depth of zero or less means no overlap.

        Pairs with an ellipse, a half ellipse or a slice still go to `collide`.
        """


class ManifoldBuilder(Protocol):
    """Finds where two overlapping shapes touch."""

    def manifold(
        self,
        shape_a: ConvexShape,
        pose_a: Pose,
        shape_b: ConvexShape,
        pose_b: Pose,
        normal: Vec2,
        margin: float,
        /,
    ) -> Manifold | None:
        """One or two points where shapes meet along `normal`, or None if none is within `margin`.

        The engine matches the points to the last step's by itself, and ignores their `id`.
        """


class BatchManifoldBuilder(ManifoldBuilder, Protocol):
    """A manifold builder that takes all of a step's pairs in one call."""

    def manifold_batch(self, pairs: ShapePairs, normals: Floats, /) -> tuple[ArrayLike, ArrayLike]:
        """(n, 2, 2) points, about each pair's own origin, and their (n, 2) separations.

        A separation of infinity means no point. Pairs with an arc still go to `manifold`.
        """


class ImpactFinder(Protocol):
    """Finds when two moving shapes first touch."""

    def time_of_impact(
        self,
        shape_a: ConvexShape,
        start_a: Pose,
        end_a: Pose,
        shape_b: ConvexShape,
        start_b: Pose,
        end_b: Pose,
        /,
    ) -> Impact | None:
        """The first touch of two shapes whose poses change evenly, or None."""


class ShapeSweeps(NamedTuple):
    """Pairs of moving shapes as arrays. The first four are as in `ShapePairs`.

    Each shape's vertices are in its own frame, whose origin goes straight from pose to pose.
    """

    vertices: Floats
    starts: Integers
    counts: Integers
    radii: Floats
    start_poses: Floats
    """(n, 2, 3): A's and B's x, y and angle, in the world."""
    end_poses: Floats

    @classmethod
    def of(
        cls, sweeps: Iterable[tuple[ConvexShape, Pose, Pose, ConvexShape, Pose, Pose]]
    ) -> ShapeSweeps:
        """Pack tuples of the arguments of `time_of_impact`. An arc becomes a fine polygon."""
        given, still = list(sweeps), (0.0, 0.0, 0.0)
        shapes = ShapePairs.of((each[0], still, each[3], still) for each in given)
        poses = [[read_pose(each[k], "pose") for k in (1, 4, 2, 5)] for each in given]
        both = np.array(poses, np.float64).reshape(-1, 4, 3)
        return cls(*shapes[:4], both[:, :2].copy(), both[:, 2:].copy())


class BatchImpactFinder(ImpactFinder, Protocol):
    """An impact finder that takes all of a step's sweeps in one call."""

    def time_of_impact_batch(
        self, sweeps: ShapeSweeps, /
    ) -> tuple[ArrayLike, ArrayLike, ArrayLike]:
        """(n,) fractions, with infinity for a miss, and the (n, 2) points and normals of the hits.

        Pairs with an arc still go to `time_of_impact`.
        """


class Mixer(Protocol):
    """Combines two fixtures' materials."""

    def mix(self, a: Fixture, b: Fixture, /) -> tuple[float, float]:
        """The friction and restitution of a pair. Asked again when either fixture is edited."""


class MaterialPairs(NamedTuple):
    """Pairs of fixtures as arrays. Each is (n, 2), for A and B."""

    friction: Floats
    restitution: Floats
    categories: Integers
    """The `category` of each filter, as the bits of an int64."""
    entities: Integers
    fixtures: Integers
    """Each one's index in its entity's `Collider.fixtures`."""


class BatchMixer(Mixer, Protocol):
    """A mixer that takes all of a step's new pairs in one call."""

    def mix_batch(self, pairs: MaterialPairs, /) -> tuple[ArrayLike, ArrayLike]:
        """The (n,) frictions and the (n,) restitutions."""


class SolverBodies(NamedTuple):
    """The bodies of one solve. Those that nothing can push have inverses of zero.

    Row 0 stands for everything that is at rest. Velocities are those of the centres of mass.
    """

    velocities: Floats
    """(n, 2), like `accelerations`. The rest are (n,)."""
    angular_velocities: Floats
    inverse_masses: Floats
    inverse_inertias: Floats
    accelerations: Floats
    """From gravity and the applied forces."""
    angular_accelerations: Floats
    linear_damping: Floats
    angular_damping: Floats


class SolverContacts(NamedTuple):
    """The contacts of one solve. Their tangent is the normal turned a quarter clockwise."""

    bodies: Integers
    """(m, 2): the rows of A and B."""
    normals: Floats
    """(m, 2)"""
    counts: Integers
    """(m,): 1 or 2 points."""
    anchors_a: Floats
    """(m, 2, 2): from A's centre of mass to each point."""
    anchors_b: Floats
    separations: Floats
    """(m, 2): positive across a gap, which may close in this step but no further."""
    friction: Floats
    """(m,), like the next three."""
    restitution: Floats
    tangent_speeds: Floats
    """The speed of B against A, along the tangent, that friction aims for."""
    rolling_resistance: Floats
    """The most torque against rolling, for each unit of normal force."""
    normal_impulses: Floats
    """(m, 2): the last step's, for warm starting."""
    tangent_impulses: Floats
    """(m,)"""


class Solution(NamedTuple):
    """The end of a step, with a row for each body or contact that the solver was given."""

    velocities: Floats
    angular_velocities: Floats
    offsets: Floats
    """(n, 2): how far each centre of mass moved."""
    turns: Floats
    normal_impulses: Floats
    """(m, 2): over the whole step, on B. They decide what touches, and come back next time."""
    tangent_impulses: Floats


class Solver(Protocol):
    """Moves the bodies by one step, and keeps their contacts apart."""

    def solve(
        self, bodies: SolverBodies, contacts: SolverContacts, settings: Settings, /
    ) -> Solution:
        """Take a step of `settings.dt`. The arrays are contiguous copies, and yours to change.

        Islands that have a joint are left out, with a warning: the built-in solver takes those.
        """


class SolverJoints(NamedTuple):
    """The joints of one solve, as r constraint rows. Every kind of joint comes in this one form.

    A row measures a length or an angle between two bodies. A spring, a motor and limits act on it,
    by impulses along its Jacobian. The rows of a joint are adjacent, and assume that those of them
    that are locked hold. All but `impulses` are read-only.
    """

    bodies: Integers
    """(r, 2): the rows of A and B."""
    positions: Floats
    """(r,): what each measures."""
    jacobians: Floats
    """(r, 6): how that changes with the x, y and angle of A's centre of mass, and then of B's."""
    paired: NDArray[np.bool_]
    """(r,): this row and the next are alike, and best solved together, as a point's x and y are.
    Their strength bounds the length of the two forces."""
    low: Floats
    """(r,), like the next seven. The limits may be infinite, and equal ones lock the row."""
    high: Floats
    targets: Floats
    """The position at which the spring is at rest."""
    stiffness: Floats
    """The spring's force is `-stiffness * (position - target) - damping * speed`."""
    damping: Floats
    spring_strengths: Floats
    """A strength is the greatest force, and may be infinite."""
    motor_speeds: Floats
    motor_strengths: Floats
    """Zero where there is no motor."""
    impulses: Floats
    """(r, 3): the last step's, of the spring, the motor and the limits."""


class SolverProblem:
    """One step of every awake body. It is good until the call of `solve_all` returns."""

    bodies: SolverBodies
    """The arrays are yours to change in place, like those of `contacts`."""
    contacts: SolverContacts
    joints: SolverJoints

    @property
    def centers(self) -> Floats:
        """(n, 2): each body's centre of mass, in the world. Row 0 has zeros, like the next two."""
        raise NotImplementedError

    @property
    def angles(self) -> Floats:
        """(n,)"""
        raise NotImplementedError

    @property
    def entities(self) -> Integers:
        """(n,): each body's id."""
        raise NotImplementedError

    @property
    def joint_entities(self) -> Integers:
        """(r,): the id of the entity that has each row's joint."""
        raise NotImplementedError

    def measure_joints(self, offsets: ArrayLike, turns: ArrayLike) -> None:
        """Update `joints.positions` and `joints.jacobians`, for bodies that have moved this far."""
        raise NotImplementedError

    def _solve_softly(self, settings: Settings) -> tuple[Solution, Floats]:
        raise NotImplementedError


class JointSolver(Solver, Protocol):
    """A solver that takes joints too, and so gets every island."""

    def solve_all(
        self, problem: SolverProblem, settings: Settings, /
    ) -> tuple[Solution, ArrayLike]:
        """Take a step. Also give the joints' (r, 3) impulses over it, which is what breaks them."""
