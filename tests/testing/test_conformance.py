import numpy as np
import pytest

import ecsphys as ep
from ecsphys import testing
from ecsphys.algorithms import built_in

SLOTS = ["broadphase", "narrowphase", "manifold", "toi", "solver", "mixer"]


def check(slot, algorithm, **options):
    getattr(testing, f"check_{slot}")(algorithm, **options)


@pytest.mark.parametrize("slot", SLOTS)
def test_every_built_in_algorithm_conforms(slot):
    for name in ep.World().algorithms(slot):
        check(slot, lambda name=name: built_in(slot, name))


def spoiled(slot, method, spoil):
    """The default algorithm, with its output changed by `spoil(output, *arguments)`."""
    sound = built_in(slot, getattr(ep.World(), slot))

    def broken(self, *arguments):
        return spoil(getattr(sound, method)(*arguments), *arguments)

    return type("Broken", (), {method: broken})


def strictly(pairs, boxes):
    a, b = boxes[pairs[:, 0]], boxes[pairs[:, 1]]
    return pairs[((a[:, :2] < b[:, 2:]) & (b[:, :2] < a[:, 2:])).all(axis=1)]


def only_small(pairs, boxes):
    return pairs[(boxes[:, 2] - boxes[:, 0] < 10)[pairs].all(axis=1)]


def along_centres(found, shape_a, pose_a, shape_b, pose_b):
    way = (ep.Vec2(*pose_b[:2]) - pose_a[:2]).normalized()
    return (found and way.length and found._replace(normal=way)) or found


def one_point(found, *_):
    return found and found._replace(points=found.points[:1])


def upside_down(found, *_):
    return found and found._replace(
        points=[point._replace(separation=-point.separation) for point in found.points]
    )


def only_at_the_end(found, shape_a, start_a, end_a, shape_b, start_b, end_b):
    return found if ep.penetration(shape_a, end_a, shape_b, end_b) else None


def solving_without(column):
    def spoil(found, bodies, contacts, settings):
        record = contacts if column in contacts._fields else bodies
        getattr(record, column)[:] = 0
        return built_in("solver", "soft").solve(bodies, contacts, settings)

    return spoil


BROKEN = [
    ("broadphase", "pairs", strictly, "missed the pair"),
    ("broadphase", "pairs", only_small, "missed the pair"),
    ("broadphase", "pairs", lambda pairs, boxes: pairs + 1, "indices from 0 to|missed"),
    ("broadphase", "pairs", lambda pairs, boxes: pairs * 1.0, "integer dtype"),
    ("broadphase", "pairs", lambda pairs, boxes: pairs[0] + pairs, "raised IndexError"),
    ("narrowphase", "collide", lambda p, *_: p and p._replace(normal=-p.normal), "to part them"),
    ("narrowphase", "collide", lambda p, *_: p and p._replace(normal=p.normal * 2), "length 2"),
    ("narrowphase", "collide", lambda p, *_: p and p._replace(depth=p.depth / 2), "to part them"),
    ("narrowphase", "collide", lambda p, *_: p if p and p.depth > 0.01 else None, "gave None"),
    ("narrowphase", "collide", along_centres, "to part them"),
    ("manifold", "manifold", one_point, "a point at each end"),
    ("manifold", "manifold", upside_down, "least separation"),
    ("manifold", "manifold", lambda *_: None, "gave None"),
    ("toi", "time_of_impact", only_at_the_end, "gave None"),
    ("toi", "time_of_impact", lambda i, *_: i and i._replace(fraction=i.fraction / 2), "apart"),
    ("toi", "time_of_impact", lambda i, *_: i and i._replace(normal=-i.normal), "from A to B"),
    ("solver", "solve", solving_without("friction"), "velocities should be"),
    ("solver", "solve", solving_without("restitution"), "velocities should be"),
    ("solver", "solve", solving_without("accelerations"), "velocities should be"),
    ("solver", "solve", solving_without("separations"), "overlap of|across a gap"),
    ("solver", "solve", lambda s, *_: s._replace(normal_impulses=s.normal_impulses / 4), "add up"),
    ("mixer", "mix", lambda m, a, b: (a.friction, m[1]), r"but mix\(b, a\)"),
    ("mixer", "mix", lambda m, a, b: (m[0] / (a.friction + b.friction), 0), "ZeroDivisionError"),
]


@pytest.mark.parametrize(("slot", "method", "spoil", "message"), BROKEN)
def test_broken_algorithm_fails_with_the_reason(slot, method, spoil, message):
    with pytest.raises(testing.ConformanceError, match=f"Broken fails as a {slot}.*({message})"):
        check(slot, spoiled(slot, method, spoil))


def failing_case(slot, algorithm):
    with pytest.raises(AssertionError) as caught:
        check(slot, algorithm)
    names = {"np": np, "ep": ep}
    exec(str(caught.value).partition("\n\n")[2], names)
    return names


def test_failing_boxes_are_shrunk_to_two_and_printed_as_code():
    broken = spoiled("broadphase", "pairs", only_small)
    boxes = failing_case("broadphase", broken)["boxes"]
    assert boxes.shape == (2, 4)
    assert (len(broken().pairs(boxes)), len(built_in("broadphase", "brute").pairs(boxes))) == (0, 1)


def test_failing_shapes_are_printed_as_code():
    broken = spoiled("narrowphase", "collide", along_centres)
    case = failing_case("narrowphase", broken)
    pair = [case[name] for name in ("shape_a", "pose_a", "shape_b", "pose_b")]
    assert broken().collide(*pair).normal != pytest.approx(ep.penetration(*pair).normal, abs=1e-4)


def test_fuller_protocols_are_checked_too():
    class Stale:
        pairs = staticmethod(built_in("broadphase", "sap").pairs)

        def update(self, boxes, changed):
            pairs = built_in("broadphase", "brute").pairs(boxes)
            return pairs[np.isin(pairs, changed).all(axis=1)]

    class Blind:
        collide = staticmethod(ep.penetration)

        def collide_batch(self, pairs):
            return np.zeros(len(pairs.radii)), np.zeros((len(pairs.radii), 2))

    with pytest.raises(testing.ConformanceError, match=r"update\(\) missed"):
        testing.check_broadphase(Stale())
    with pytest.raises(testing.ConformanceError, match=r"collide_batch\(\) gave None"):
        testing.check_narrowphase(Blind)


def test_algorithm_for_some_shapes_is_checked_on_those_alone():
    class Circles:
        def collide(self, shape_a, pose_a, shape_b, pose_b):
            a, b = (
                s.offset.rotated(p[2]) + p[:2] for s, p in [(shape_a, pose_a), (shape_b, pose_b)]
            )
            depth = shape_a.radius + shape_b.radius - abs(b - a)
            normal = (b - a).normalized() if a != b else ep.Vec2(1, 0)
            return ep.Penetration(depth, normal) if depth > 0 else None

    testing.check_narrowphase(Circles, shapes=[ep.Circle])
    with pytest.raises(testing.ConformanceError, match="Box"):
        testing.check_narrowphase(Circles)
    with pytest.raises(TypeError, match=r"pairs\(\) method"):
        testing.check_broadphase(Circles)
