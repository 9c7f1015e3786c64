"""What is past a limit is refused before its work is done."""

from itertools import count

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.errors import LimitError
from ecsphys.geometry.rings import MOST_POINTS
from ecsphys.storage import store

BALL = ep.Circle(0.5)


def crowd(size, **options):
    world = ep.World(**options)
    return world, world.spawn_many(np.zeros((size, 2)), ep.RigidBody(), ep.Collider(BALL)).entities


def pairs_counted(error):
    return int(next(w for w in str(error.value).split() if w[0].isdigit()).replace(",", ""))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_search_for_pairs_gives_up_at_the_limit(threads):
    world, bodies = crowd(50_000, settings=ep.Settings(threads=threads))
    with pytest.raises(LimitError, match="at most 4,000,000") as error:
        world.step()
    # Each thread finishes the look-up that it is in. There are 1,249,975,000 pairs in all.
    assert pairs_counted(error) <= store.MOST_CONTACTS + threads * len(bodies)


@pytest.mark.parametrize("name", ["tree", "sap", "brute"])
def test_each_broadphase_gives_up_at_the_limit_with_no_world(name):
    boxes = np.tile([0.0, 0.0, 1.0, 1.0], (50_000, 1))
    with pytest.raises(LimitError) as error:
        ep.algorithms.built_in("broadphase", name).pairs(boxes)
    assert pairs_counted(error) <= store.MOST_CONTACTS + len(boxes)


def test_no_pair_is_missed_by_a_search_that_gave_up_with_room_to_spare(monkeypatch):
    world, bodies = crowd(100)
    world.step()
    world.clear()
    monkeypatch.setattr(store, "MOST_CONTACTS", 1000)
    bodies = world.spawn_many(np.zeros((60, 2)), ep.RigidBody(), ep.Collider(BALL)).entities
    with pytest.raises(LimitError):
        world.step()
    check_tables(world._engine.binding)
    for entity in bodies[45:]:
        entity.despawn()
    world.step()
    assert world.stats.contacts == 45 * 44 // 2


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (ep.Chain, MOST_POINTS),
        (ep.decompose, MOST_POINTS),
        (ep.convex_hull, MOST_POINTS),
        (lambda points: ep.simplify(points, 1), MOST_POINTS),
        (ep.Polygon, 65_536),
    ],
)
def test_too_many_points_are_refused_before_any_is_read(make, most):
    with pytest.raises(LimitError, match=f"more than {most:,} points"):
        make([None] * (most + 1))


def test_points_without_end_are_refused():
    with pytest.raises(LimitError):
        ep.Chain(count())


def test_the_longest_chain_has_as_many_links_as_a_world_has_fixtures():
    assert MOST_POINTS - 1 == store.MOST_FIXTURES
