from ecsphys.algorithms.registry import SLOTS
from ecsphys.bench.suites import slots


def test_every_slot_has_a_figure_for_each_of_its_protocols():
    costs = list(slots.costs(columns=2, steps=10))
    assert all(cost.plain > 0 and cost.ratio > 0 for cost in costs)
    names = [cost.name for cost in costs]
    for slot, (default, *methods) in SLOTS.items():
        assert all(f"{slot}: {default}, wrapped through {method}" in names for method in methods)
