import copy

import pytest

import ecsphys as ep
from ecsphys_plugins.tracer import Tracer


def boxes(tracer, count=1):
    world = ep.World((0, -10), plugins=[tracer])
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(60, 2)), "ground")
    for x in range(count):
        world.spawn(ep.Transform((2 * x, 0.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    return world


def test_tracer_by_name_prints_the_pipeline_of_a_step(capsys):
    boxes("tracer").step()
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[0] for line in lines] == [
        *("step", "step_begin", "filter_pair", "filter_penetration", "filter_manifold"),
        *("collisions_updated", "pre_solve", "post_solve", "step_solved", "filter_penetration"),
        *("filter_manifold", "contact_begin", "step_end"),
    ]
    assert lines[2] == "  filter_pair <Entity 1 'ground'> <Entity 2>"


def test_tracer_follows_only_some_hooks_and_counts_a_flood():
    written = []
    tracer = Tracer(written.append, only=["contact_begin"], most=2)
    world = boxes(tracer, 7)
    world.step()
    assert [event.arguments[0].b for event in tracer.events] == list(range(2, 9))
    world.step(3)
    assert len(written) == 1
    assert written[0].splitlines()[3:] == ["  contact_begin and 5 more"]
    with pytest.raises(KeyError, match="Did you mean 'pre_solve'"):
        Tracer(only="presolve")


def test_copy_of_a_world_has_a_tracer_of_its_own():
    tracer = Tracer(None)
    other = copy.deepcopy(boxes(tracer))
    other.step()
    assert (len(tracer.events), len(other.plugins["tracer"].events)) == (0, 12)
