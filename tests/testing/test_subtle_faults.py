"""Algorithms that are right in the usual case, and that the checks must catch all the same."""

import math

import numpy as np
import pytest

from ecsphys import testing
from ecsphys.algorithms import built_in
from ecsphys.algorithms.registry import SLOTS
from ecsphys_plugins.xpbd import Xpbd

BROKEN = {}


def broken(slot, method, message, base=None):
    """Register `function(sound, *arguments)`, where `sound` is the method that it spoils."""

    def register(function, name=None):
        class Broken:
            def __init__(self):
                inner = base() if base else built_in(slot, SLOTS[slot].default)
                setattr(self, SLOTS[slot].method, getattr(inner, SLOTS[slot].method))
                sound, memory = getattr(inner, method), {}
                extra = {"memory": memory} if "memory" in function.__code__.co_varnames else {}
                setattr(self, method, lambda *given: function(sound, *given, **extra))

        BROKEN[name or function.__name__] = slot, Broken, message

    return register


@broken("broadphase", "pairs", "missed the pair")
def room_for_4096_pairs(sound, boxes):
    return sound(boxes)[:4096]


@broken("broadphase", "update", r"update\(\) missed")
def room_for_65536_pairs_in_an_update(sound, boxes, changed):
    return np.unique(np.sort(sound(boxes, changed)), axis=0)[:65536]


@broken("broadphase", "pairs", "missed the pair")
def room_for_4096_boxes(sound, boxes):
    return sound(boxes[:4096])


@broken("broadphase", "pairs", "missed the pair")
def floors_are_cut_to_256_metres(sound, boxes):
    boxes[:, 2] = np.minimum(boxes[:, 2], boxes[:, 0] + 256)
    return sound(boxes)


@broken("broadphase", "pairs", "missed the pair")
def keeps_its_answer_while_the_count_is_the_same(sound, boxes, memory):
    return memory.setdefault(len(boxes), sound(boxes))


@broken("broadphase", "update", r"update\(\) missed")
def never_takes_back_an_emptied_row(sound, boxes, changed, memory):
    memory.update(dict.fromkeys(np.flatnonzero(boxes[:, 0] > boxes[:, 2])))
    pairs = sound(boxes, changed)
    return pairs[~np.isin(pairs, list(memory)).any(axis=1)]


@broken("narrowphase", "collide_batch", "of 5,000")
def does_the_first_64(sound, pairs):
    depths, normals = sound(pairs)
    return depths * (np.arange(len(depths)) < 64), normals


@broken("narrowphase", "collide_batch", "of 5,000")
def vertex_numbers_wrap_at_16384(sound, pairs):
    return sound(pairs._replace(starts=pairs.starts % 16384))


@broken("narrowphase", "collide_batch", "after other calls")
def leaves_old_depths_in_its_buffer(sound, pairs, memory):
    depths, normals = sound(pairs)
    kept = memory.setdefault("buffer", np.zeros((8192, 3)))[: len(depths)]
    kept[depths > 0] = np.column_stack([depths, normals])[depths > 0]
    return kept[:, 0], kept[:, 1:]


@broken("narrowphase", "collide_batch", r"collide_batch\(\) gave")
def polygons_have_8_vertices_at_most(sound, pairs):
    return sound(pairs._replace(counts=np.minimum(pairs.counts, 8)))


@broken("narrowphase", "collide_batch", r"collide_batch\(\) gave")
def polygons_are_never_rounded(sound, pairs):
    return sound(pairs._replace(radii=pairs.radii * (pairs.counts < 3)))


@broken("narrowphase", "collide", "Next, collide")
def caches_by_the_shapes_alone(sound, shape_a, pose_a, shape_b, pose_b, memory):
    return memory.setdefault((id(shape_a), id(shape_b)), sound(shape_a, pose_a, shape_b, pose_b))


@broken("manifold", "manifold", "gave None")
def assumes_the_usual_margin(sound, *arguments):
    return sound(*arguments[:5], 0.02)


@broken("manifold", "manifold", "separation of its own")
def gives_both_points_the_deeper_separation(sound, *arguments):
    found = sound(*arguments)
    least = found and found.points[0].separation
    return found and found._replace(points=[p._replace(separation=least) for p in found.points])


@broken("manifold", "manifold_batch", r"manifold_batch\(\) gave None")
def takes_the_first_margin_for_all(sound, pairs, normals):
    return sound(pairs._replace(margins=np.full(len(normals), pairs.margins[0])), normals)


@broken("manifold", "manifold_batch", "of 5,000")
def drops_an_incomplete_block_of_256(sound, pairs, normals):
    points, separations = sound(pairs, normals)
    separations[len(normals) // 256 * 256 or len(normals) :] = np.inf
    return points, separations


@broken("toi", "time_of_impact", "It gave")
def turns_the_short_way_round(sound, *arguments):
    start, (x, y, angle) = arguments[4:]
    turn = angle - start[2]
    return sound(
        *arguments[:5],
        (x, y, angle if abs(turn) < 6.3 else start[2] + math.remainder(turn, math.tau)),
    )


@broken("toi", "time_of_impact_batch", r"batch\(\) gave")
def holds_the_first_shape_still(sound, sweeps):
    sweeps.end_poses[:, 0] = sweeps.start_poses[:, 0]
    return sound(sweeps)


@broken("toi", "time_of_impact_batch", "The point is wrong")
def gives_points_about_the_first_shape(sound, sweeps):
    fractions, points, normals = sound(sweeps)
    return fractions, points - sweeps.start_poses[:, 0, :2], normals


@broken("mixer", "mix_batch", r"but mix_batch\(\)")
def batch_caps_friction_at_one(sound, pairs):
    friction, restitution = sound(pairs)
    return np.minimum(friction, 1), restitution


@broken("mixer", "mix_batch", "of 5,000")
def batch_takes_the_greatest_restitution_of_all(sound, pairs):
    return sound(pairs)[0], np.full(len(pairs.friction), pairs.restitution.max())


def solver_that(name, message, edit):
    def spoil(sound, bodies, contacts, settings):
        return sound(bodies, contacts, edit(bodies, contacts, settings) or settings)

    broken("solver", "solve", message)(spoil, name)


def zero(array, rows=...):
    array[rows] = 0


for name, (message, edit) in {
    "ignores_torque": ("angular_vel", lambda b, c, s: zero(b.angular_accelerations)),
    "ignores_angular_damping": ("angular_vel", lambda b, c, s: zero(b.angular_damping)),
    "swaps_the_dampings": (
        "should be",
        lambda b, c, s: np.copyto(b.angular_damping, b.linear_damping),
    ),
    "has_only_vertical_forces": ("velocities", lambda b, c, s: zero(b.accelerations[:, 0])),
    "has_no_friction_at_two_points": (
        "Sliding friction",
        lambda b, c, s: zero(c.friction, c.counts == 2),
    ),
    "has_no_bounce_at_two_points": (
        "velocities",
        lambda b, c, s: zero(c.restitution, c.counts == 2),
    ),
    "ignores_the_second_point": ("should be|inside", lambda b, c, s: c.counts.fill(1)),
    "ignores_rolling_resistance": ("angular_vel", lambda b, c, s: zero(c.rolling_resistance)),
    "ignores_belts": ("velocities", lambda b, c, s: zero(c.tangent_speeds)),
    "ignores_kinematic_spin": (
        "should be|inside",
        lambda b, c, s: zero(b.angular_velocities, b.inverse_masses == 0),
    ),
    "takes_every_body_for_a_box": (
        "should be|inside",
        lambda b, c, s: np.copyto(b.inverse_inertias, 6 * b.inverse_masses),
    ),
    "assumes_60_steps_a_second": ("should be|inside|gap", lambda b, c, s: setattr(s, "dt", 1 / 60)),
    "assumes_the_usual_threshold": (
        "velocities",
        lambda b, c, s: setattr(s, "restitution_threshold", 1.0),
    ),
    "has_room_for_1024_contacts": ("of 5,000", lambda b, c, s: c.separations[1024:].fill(9)),
}.items():
    solver_that(name, message, edit)


@broken("solver", "solve", "add up")
def reports_a_quarter_of_the_impulse_whatever_the_substeps(sound, bodies, contacts, settings):
    found = sound(bodies, contacts, settings)
    return found._replace(normal_impulses=found.normal_impulses * 4 / settings.substeps)


@broken("solver", "solve", "velocities should be")
def never_takes_back_its_warm_start(sound, bodies, contacts, settings):
    found, stale = sound(bodies, contacts, settings), contacts.normal_impulses.sum(axis=1)
    for side, sign in enumerate((-1, 1)):
        rows = contacts.bodies[:, side]
        found.velocities[rows] += (
            sign * contacts.normals * (stale * bodies.inverse_masses[rows])[:, None]
        )
    return found._replace(normal_impulses=found.normal_impulses + contacts.normal_impulses)


def joint_solver_that(name, message, edit):
    def spoil(sound, problem, settings):
        joints = problem.joints._replace(**edit(problem.joints))
        return sound(Edited(problem, joints=joints), settings)

    broken("solver", "solve_all", message, Xpbd)(spoil, name)


class Edited:
    def __init__(self, problem, **changes):
        vars(self).update(changes, problem=problem)

    def __getattr__(self, name):
        return getattr(self.problem, name)


for name, (message, edit) in {
    "has_no_upper_limits": ("rails", lambda j: {"high": np.where(j.low < j.high, np.inf, j.high)}),
    "has_motors_of_any_strength": ("motors", lambda j: {"motor_strengths": j.motor_strengths * 99}),
    "has_undamped_springs": ("spring", lambda j: {"damping": 0 * j.damping}),
    "caps_a_points_rows_apart": ("friction joint", lambda j: {"paired": j.paired & (j.low == 0)}),
}.items():
    joint_solver_that(name, message, edit)


@broken("solver", "solve_all", "whirls", Xpbd)
def never_measures_a_joints_error(sound, problem, settings):
    joints = problem.joints._replace(positions=0 * problem.joints.positions)
    return sound(Edited(problem, joints=joints), settings)


@broken("solver", "solve_all", "rod's force")
def reports_no_joint_impulses(sound, problem, settings):
    solution, impulses = sound(problem, settings)
    return solution, 0 * impulses


@broken("solver", "solve_all", r"In solve_all\(\)")
def loses_friction_in_the_fuller_protocol(sound, problem, settings):
    zero(problem.contacts.friction)
    return sound(problem, settings)


@pytest.mark.parametrize("name", BROKEN)
def test_the_check_catches_an_algorithm_that(name):
    slot, algorithm, message = BROKEN[name]
    cases = {"cases": 30} if "5,000" in message else {}
    with pytest.raises(testing.ConformanceError, match=f"Broken fails as a {slot}.*({message})"):
        getattr(testing, f"check_{slot}")(algorithm, **cases)
