"""Contact, sleep and recycling rules."""

import math
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.compiled import Array, contact_rule, interpreted, recycling_rule, sleep_rule
from ecsphys.errors import CompileError, InvalidTypeError, PluginError


@pytest.fixture(params=[nullcontext, interpreted], ids=["compiled", "interpreted"])
def world(request):
    with request.param():
        yield floored()


def floored(**options):
    world = ep.World((0, -10), **options)
    world.spawn(ep.Transform((0, -0.05)), ep.Collider(ep.Box(400, 0.1)))
    return world


def box(world, at=(0, 0.5), **options):
    return world.spawn(ep.Transform(at), ep.RigidBody(**options), ep.Collider(ep.Box(1, 1)))


def heap(world):
    for index in range(24):
        shape = ep.Circle(0.5) if index % 3 else ep.Box(1, 0.8)
        place = ep.Transform((index % 4 + 0.1 * (index // 4), 0.5 + index // 4))
        world.spawn(place, ep.RigidBody(), ep.Collider(shape))
    return world


@dataclass
class Surface:
    friction: float = 0.6
    restitution: float = 0.0
    speed: float = 0.0


@contact_rule
def resurface(contact, surface: Surface):
    contact.friction, contact.restitution = surface.friction, surface.restitution
    contact.tangent_speed = surface.speed


def test_friction_follows_a_live_argument_and_returns_when_the_rule_goes(world):
    body, surface = box(world, velocity=(9, 0))[ep.RigidBody], Surface(friction=0.1)
    rule = resurface.add(world, surface)
    world.step(30)
    assert body.velocity.x == pytest.approx(9 - 0.5, abs=0.02)
    surface.friction = 0.3
    world.step(30)
    assert body.velocity.x == pytest.approx(8.5 - 1.5, abs=0.02)
    rule.cancel()
    world.step(30)
    assert body.velocity.x == pytest.approx(7 - 3, abs=0.02)


@contact_rule
def mixed(contact):
    contact.friction *= 0.5
    contact.restitution = 0.4
    contact.tangent_speed = 0.3
    contact.enabled = (contact.a.entity + contact.b.entity) % 5 != 0


class Mixed:
    @ep.hookimpl
    def pre_solve_batch(self, contacts):
        contacts.friction *= 0.5
        contacts.restitution, contacts.tangent_speeds = 0.4, 0.3
        contacts.enabled = (contacts.a + contacts.b) % 5 != 0


def test_a_rule_does_to_the_bit_what_the_batch_hook_does(world):
    other = heap(floored(plugins=[Mixed()]))
    mixed.add(heap(world))
    world.step(90)
    other.step(90)
    assert world.state_hash() == other.state_hash()


@contact_rule
def note(contact, out: Array[Array[Array[float]]]):
    row = out[contact.a.entity, contact.b.entity]
    row[0], row[1] = contact.normal
    row[2], row[3] = contact.point
    row[4], row[5] = contact.separation, contact.touching
    row[6], row[7] = contact.part_b.area, contact.relative_velocity.dot(contact.normal)


def test_a_rule_sees_what_a_listener_does(world):
    heap(world).step(20)
    seen, heard = np.zeros((30, 30, 8)), np.zeros((30, 30, 8))
    note.add(world, seen)

    @world.on_pre_solve()
    def hear(a, b, contact):
        point = Vec2(*np.mean(contact.points, axis=0))
        speeds = [each.get(ep.RigidBody) for each in (a, b)]
        first, second = (body.velocity_at(point) if body else Vec2(0, 0) for body in speeds)
        rest = contact.touching, contact.fixture_b.shape.area, (second - first).dot(contact.normal)
        heard[a, b] = *contact.normal, *point, min(contact.separations), *rest

    world.step()
    assert seen == pytest.approx(heard, abs=1e-5) and np.count_nonzero(heard[..., 6]) > 20


@pytest.mark.parametrize("speed", [3, 300])
@pytest.mark.parametrize("side", [1, -1])
def test_a_veto_also_holds_for_fast_bodies(world, speed, side):
    world.gravity = (0, 0)
    place = box(world, (0, side * 2), velocity=(0, -side * speed))[ep.Transform]

    @contact_rule
    def stop_only(contact, sign: int):
        contact.enabled = sign < 0

    stop_only.add(world, side)
    world.step(90)
    assert place.position.y < -2 if side > 0 else place.position.y == pytest.approx(-0.6, abs=0.02)


@pytest.mark.parametrize("surface", [Surface(-1), Surface(0, math.nan), Surface(0, 0, math.inf)])
def test_an_unusable_material_is_refused_and_the_step_finishes(world, surface):
    place = box(world)[ep.Transform]
    resurface.add(world, surface)
    with pytest.raises(PluginError, match="must be finite"):
        world.step()
    assert world.step_count == 1 and place.position.y == pytest.approx(0.5, abs=0.01)


def test_a_mistake_shows_when_a_rule_is_added(module):
    world = floored()
    with pytest.raises(InvalidTypeError, match="surface must be Surface"):
        resurface.add(world, 3)
    with pytest.raises(CompileError, match=r"begin with \(body, still\)"):
        module("@sleep_rule\ndef f(body): return True").f.add(world)
    with pytest.raises(CompileError, match="read-only"):
        module("@recycling_rule\ndef f(c, d):\n    c.friction = 1\n    return d").f.add(world)
    for kind in ("sleep_rule", "recycling_rule"):
        with pytest.raises(CompileError, match=r"(?s)must return a (bool|float).*authored"):
            module(f"@{kind}\ndef f(a, b): pass").f.add(world)
    world.step()


def test_a_rule_leaves_with_its_plugin(world):
    class Ice:
        @ep.hookimpl
        def plugin_added(self, world):
            resurface.add(world, Surface(0))

    body, ice = box(world, velocity=(2, 0))[ep.RigidBody], world.plugins.add(Ice())
    world.step(30)
    assert body.velocity.x == pytest.approx(2)
    world.plugins.remove(ice)
    world.step(30)
    assert body.velocity.x == pytest.approx(0, abs=1e-3)


@sleep_rule
def by_place(body, still, lazy: float, restless: float):
    return body.position.x > lazy or (still and body.position.x > restless)


def test_a_sleep_rule_can_bring_sleep_on_or_keep_it_off(world):
    restless, usual = (box(world, (x, 0.5))[ep.RigidBody] for x in (-20, 0))
    falling, barred = (box(world, (20 + n, 90), can_sleep=not n)[ep.RigidBody] for n in (0, 5))
    rule = by_place.add(world, 10, restless=-10)
    world.step(round(world.settings.sleep_time * 60) - 2)
    assert not falling.asleep and not usual.asleep
    world.step(10)
    assert [each.asleep for each in (restless, usual, falling, barred)] == [0, 1, 1, 0]
    rule.cancel()
    world.step(10)
    assert not restless.asleep
    world.step(40)
    assert restless.asleep


@recycling_rule
def scaled(contact, distance, share: float):
    return distance * share


def test_rules_that_keep_the_verdict_change_nothing(world):
    other = heap(floored())
    by_place.add(world, math.inf, -math.inf)
    scaled.add(world, 1)
    heap(world)
    for _ in range(8):
        world.step(30)
        other.step(30)
        assert world.state_hash() == other.state_hash()


@recycling_rule
def exact_near(contact, distance, x: float):
    return 0.0 if abs(contact.point.x - x) < 2 else distance


def test_a_recycling_rule_chooses_which_manifolds_are_kept(world):
    world.settings.sleep = False
    boxes = [box(world, (x, 0.5)) for x in (0, 10)]
    world.step(30)
    rule = exact_near.add(world, 10)
    world.step(3)
    assert [world.contacts(each)[0].recycled for each in boxes] == [True, False]
    rule.cancel()
    world.step(3)
    assert world.stats.recycled_contacts == 2


def test_a_longer_distance_keeps_a_sliding_manifold_for_longer(world):
    entity, counts = box(world, velocity=(1, 0)), []
    resurface.add(world, Surface(0))
    for share in (1, 4):
        scaled.add(world, share)
        counts.append(
            sum(world.step() or not world.contacts(entity)[0].recycled for _ in range(120))
        )
    steps = [math.ceil(share * world.settings.recycle_distance * 60 + 1e-3) for share in (1, 4)]
    assert counts == pytest.approx([120 / each for each in steps], rel=0.3)
    scaled.add(world, math.nan)
    with pytest.raises(PluginError, match="0 or more, not nan"):
        world.step()
