"""Random things to do to a world. Each is a function of the world and a seeded generator alone."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import esper

import ecsphys as ep
from ecsphys.hooks import specs
from ecsphys.settings import CCD_MODES, RIGID_MODES

COUNTS = Counter()
KINDS = ("dynamic", "dynamic", "dynamic", "kinematic", "static")
TAGS = ("red", "blue")


@dataclass
class Friend:
    entity: ep.Entity | None
    visits: int = 0


class Fussy(ep.TypeFilter):
    pass


class Boom(Exception):
    pass


def point(r, spread=2.5):
    return r.uniform(-spread, spread), r.uniform(0, 1.5 * spread)


def velocity(r):
    scale = r.choice((0, 0, 1, 5, 150))
    return r.uniform(-scale, scale), r.uniform(-scale, scale)


def shape(r):
    size = r.choice((0.05, 0.5, 1, 1, 2))
    return r.choice((
        lambda: ep.Box(size, 1), lambda: ep.Box(1, size, 0.02), lambda: ep.Circle(size / 2),
        lambda: ep.Circle(0.3, offset=(size, 0)), lambda: ep.Capsule((0, 0), (size, 0), 0.2),
        lambda: ep.RegularPolygon(r.randint(3, 20), size), lambda: ep.Ellipse(size, 0.5),
        lambda: ep.Slice(size, 1), lambda: ep.Segment((-size, 0), (size, 0)),
        lambda: ep.Chain([(x - 3, r.random()) for x in range(r.randint(3, 12))], r.random() < 0.3),
    ))()  # fmt: skip


def surface(r):
    filters = (ep.Filter(2, 1), ep.Filter(group=-1), ep.Filter(mask=0), Fussy(), ep.Filter())
    return {
        "density": r.choice((0, 0.01, 100)), "friction": r.choice((0, 2)),
        "sensor": r.random() < 0.7, "restitution": r.random(), "tangent_speed": 2,
        "rolling_resistance": 0.1, "filter": r.choice(filters), "tag": r.choice(TAGS),
    }  # fmt: skip


def body_options(r):
    flags = ("bullet", "can_sleep", "fixed_rotation", "enabled", "all_contacts", "asleep")
    return {name: r.random() < 0.5 for name in (*flags, "fixed_translation")} | {
        "velocity": velocity(r), "angular_velocity": velocity(r)[0], "kind": r.choice(KINDS),
        "gravity_scale": r.choice((0, -1, 1)), "linear_damping": 2, "mass": r.choice((None, 50)),
        "center_of_mass": r.choice((None, (0.3, 0))),
    }  # fmt: skip


def some(r, options, chance=0.12):
    return {name: value for name, value in options.items() if r.random() < chance}


def component(world, r, kind):
    return {
        ep.Transform: lambda: ep.Transform(point(r), r.choice((0, r.uniform(-4, 4)))),
        ep.RigidBody: lambda: ep.RigidBody(**{"velocity": velocity(r)} | some(r, body_options(r))),
        ep.Collider: lambda: ep.Collider(
            *(ep.Fixture(shape(r), **some(r, surface(r))) for _ in range(r.choice((0, 1, 1, 1, 3))))
        ),
        ep.OneWay: ep.OneWay,
        Friend: lambda: Friend(pick(world, r)),
    }.get(kind, lambda: kind)()


EVERY_KEY = (ep.Transform, ep.RigidBody, ep.Collider, ep.OneWay, Friend, *TAGS)


def pick(world, r, *keys):
    """An entity, most often one that the running listener was told of."""
    near = [e for e in getattr(r, "near", ()) if e.alive and all(key in e for key in keys)]
    if near and r.random() < 0.7:
        return r.choice(near)
    found = [row[0] for row in world.query(*keys)] if keys else world.entities
    return r.choice(found) if found else spawn(world, r, *keys)


def spawn(world, r, *needed):
    chances = zip(EVERY_KEY, (1, 0.8, 0.95, 0.1, 0.2, 0.4, 0.4), strict=True)
    keys = [key for key, chance in chances if r.random() < chance or key in needed]
    keys = [key for key in keys if key is not Friend or world.entities]
    return world.spawn(*(component(world, r, key) for key in keys))


def spawn_stack(world, r):
    x, asleep = point(r)[0], r.random() < 0.3
    for row in range(r.randint(2, 6)):
        body = ep.RigidBody(asleep=asleep)
        world.spawn(ep.Transform((x, row + 0.5)), body, ep.Collider(ep.Box(1, 1)), r.choice(TAGS))


def spawn_many(world, r):
    world.spawn_many([point(r) for _ in range(4)], ep.RigidBody(), ep.Collider(shape(r)))


def despawn(world, r):
    pick(world, r).despawn(wake=r.random() < 0.7)


def restructure(world, r):
    entity, key = pick(world, r), r.choice(EVERY_KEY)
    entity.remove(key) if r.random() < 0.4 else entity.add(component(world, r, key))


def hand_over(world, r):
    key = r.choice(EVERY_KEY[:4])
    giver, taker = pick(world, r, key), pick(world, r)
    part = giver[key]
    r.choice((giver.despawn, lambda: giver.remove(key), lambda: None))()
    taker.add(part)


def edit_body(world, r):
    setattr(pick(world, r, ep.RigidBody)[ep.RigidBody], *r.choice([*body_options(r).items()]))


def push(world, r):
    body, vector = pick(world, r, ep.RigidBody)[ep.RigidBody], velocity(r)
    r.choice((
        lambda: body.apply_impulse(vector, point(r)), lambda: body.apply_force(vector, point(r)),
        lambda: body.apply_force(vector, duration=0.2), lambda: body.apply_torque(3, wake=False),
        lambda: body.move_to(point(r), 1, duration=r.choice((None, 0.3))), body.clear_forces,
    ))()  # fmt: skip


def teleport(world, r):
    transform = pick(world, r, ep.Transform)[ep.Transform]
    setattr(transform, *r.choice((("position", point(r)), ("angle", r.uniform(-9, 9)))))


def edit_collider(world, r):
    collider = pick(world, r, ep.Collider)[ep.Collider]
    if not collider.fixtures or r.random() < 0.2:
        collider.add(shape(r))
    elif r.random() < 0.25:
        collider.remove(r.choice(collider.fixtures))
    else:
        edits = [*surface(r).items(), ("shape", shape(r)), ("data", [1])]
        setattr(r.choice(collider.fixtures), *r.choice(edits))


def edit_group(world, r):
    group = world.group([pick(world, r, ep.Transform) for _ in range(3)])
    setattr(group, r.choice(("positions", "velocities", "forces")), [point(r) for _ in range(3)])


def join(world, r):
    a, b, at = pick(world, r, ep.Transform), pick(world, r, ep.RigidBody), point(r)
    common = some(r, {"collide": True, "break_force": r.choice((1, 100))}, 0.3)
    driven = common | some(r, {"limits": (0, 1), "hertz": 3}, 0.4)
    joint = r.choice((
        lambda: ep.RevoluteJoint(a, b, at, **driven), lambda: ep.WheelJoint(a, b, at, **driven),
        lambda: ep.PrismaticJoint(a, b, at, (1, 1), **driven), lambda: ep.WeldJoint(a, b, **common),
        lambda: ep.DistanceJoint(a, b, **driven), lambda: ep.MotorJoint(a, b, max_force=50),
        lambda: ep.PinJoint(b, at, max_force=99), lambda: ep.FrictionJoint(a, b, max_force=5),
        lambda: ep.PulleyJoint(a, b, (-1, 6), (1, 6)), lambda: ep.AngleJoint(a, b, ratchet=0.5),
    ))()  # fmt: skip
    r.choice((world.spawn, world.spawn, a.add, pick(world, r).add))(joint)


def edit_joint(world, r):
    if joints := world.joints():
        joint = r.choice(joints)
        name, value = r.choice((("collide", not joint.collide), ("motor_speed", 1), ("", None)))
        setattr(joint, name, value) if name and hasattr(joint, name) else joint.entity.remove(
            type(joint)
        )


def use_esper(world, r):
    entity, key = pick(world, r), r.choice(EVERY_KEY[:5])
    with world, suppress(KeyError):
        r.choice((
            lambda: esper.create_entity(*(component(world, r, key) for key in EVERY_KEY[:3])),
            lambda: esper.add_component(entity, component(world, r, key)),
            lambda: esper.remove_component(entity, key), lambda: esper.delete_entity(entity),
            lambda: esper.delete_entity(entity, immediate=True), esper.clear_dead_entities,
        ))()  # fmt: skip
        assert {int(e) for e, _ in esper.get_component(key)} == {
            int(e) for e, _ in world.query(key)
        }


def edit_world(world, r):
    target, name, values = r.choice((
        (world.settings, "ccd", CCD_MODES), (world.settings, "ccd", CCD_MODES),
        (world.settings, "rigid", RIGID_MODES), (world.settings, "rigid", RIGID_MODES),
        (world.settings, "sleep", (True, True, False)), (world.settings, "substeps", (1, 4, 8)),
        (world.settings, "recycle_distance", (0, 0.05)), (world.settings, "dt", (1 / 60, 0.05)),
        (world.settings, "speculative_distance", (0, 0.02, 0.3)),
        (world.settings, "sleep_time", (0, 0.1)),
        (world, "gravity", ((0, -9.8), (0, 0), (3, -9))), (world, "narrowphase", ("sat", "gjk")),
        (world, "bounds", (None, (-6, -3, 6, 9))), (world, "broadphase", ("tree", "sap", "brute")),
    ))  # fmt: skip
    setattr(target, name, r.choice(values))


def rare(world, r):
    r.choice((
        lambda: world.shift((r.uniform(-1, 1), 0.1)), world.refilter, world.debug_view,
        lambda: world.refilter(pick(world, r)), lambda: r.random() < 0.2 and world.clear(),
        lambda: spawn_many(world, r),
    ))()  # fmt: skip


def query(world, r):
    at = point(r)
    (
        world.raycast_all(at, point(r)),
        world.shape_cast(ep.Circle(0.2), at, point(r)),
        world.nearest(at),
    )
    world.contacts(pick(world, r))
    found = {hit.fixture for hit in world.overlap_point(at, sensors=True)}
    for entity, transform, collider in world.query(ep.Transform, ep.Collider):
        enabled = ep.RigidBody not in entity or entity[ep.RigidBody].enabled
        for fixture in collider.fixtures if enabled else ():
            if isinstance(fixture.shape, ep.Circle):
                distance = (transform.to_world(fixture.shape.offset) - at).length
                assert fixture in found or distance > fixture.shape.radius - 1e-6
    for _, friend in world.query(Friend):
        friend.visits += 1


def step(world, r):
    world.step(r.choice((1, 1, 3, 12, 45))) if r.random() < 0.9 else world.update(r.random() / 20)


EDITS = [spawn, spawn, spawn_stack, despawn, restructure, hand_over, edit_body, edit_body, push]
EDITS += [
    teleport,
    edit_collider,
    edit_group,
    join,
    join,
    edit_joint,
    use_esper,
    edit_world,
    rare,
    query,
]
MOVES = EDITS + [step] * 8
# These read the world and then rely on what they read, so no other thread may come between.
NEED_QUIET = (edit_collider, edit_joint, use_esper, query)
APART = ("register_algorithms", "plugin_added", "plugin_removed", "save_state", "load_state")
APART += ("scene_start", "scene_tick", "scene_draw", "scene_close")
HOOKS = [n for n, v in vars(specs).items() if hasattr(v, "ecsphys_spec") and n not in APART]
HOOKS += ["on_begin", "on_end", "on_hit", "on_pre_solve", "observe"]
HOOKS += ["solver", "sleep", "ccd", "broadphase", "narrowphase"]


def play(world, move, number):
    COUNTS[move.__name__] += 1
    try:
        move(world, Random(number))
    except (Boom, ep.EcsphysError) as error:
        # The first error of a step must not hide a later one of the engine's.
        assert all("Boom" in note for note in getattr(error, "__notes__", ())), error.__notes__
        assert move is not step or isinstance(error, Boom), error


class Ledger:
    """Each begin gets exactly one end."""

    def __init__(self):
        self.open = set()

    @ep.hookimpl
    def sensor_begin(self, contact):
        self.contact_begin(contact)

    @ep.hookimpl
    def contact_begin(self, contact):
        pair = frozenset((contact.fixture_a, contact.fixture_b))
        assert pair not in self.open
        self.open.add(pair)

    @ep.hookimpl
    def sensor_end(self, contact):
        self.contact_end(contact)

    @ep.hookimpl
    def contact_end(self, contact):
        self.open.remove(frozenset((contact.fixture_a, contact.fixture_b)))

    @ep.hookimpl
    def save_state(self):
        return self.open

    @ep.hookimpl
    def load_state(self, state):
        self.open = state


def meddler(hooks, rate):
    """A plugin that edits, vetoes and raises in some hooks, by dice that are part of its state."""

    def meddle(self, world, *near):
        if self.busy or self.dice.random() > rate or len(world.entities) > 60:
            return None
        r, self.busy = Random(self.dice.random()), True
        r.near = [each for each in near if each is not None]
        try:
            for _ in range(r.choice((1, 1, 3))):
                with suppress(ep.EcsphysError):
                    COUNTS["in listeners"] += 1
                    r.choice([*EDITS, despawn, despawn])(world, r)
        finally:
            self.busy = False
        if r.random() < 0.1:
            raise Boom
        return r.choice((None, False))

    def plugin_added(self, world):
        self.dice, self.busy = getattr(self, "dice", Random(0)), False
        for name in hooks:
            if name == "observe":
                world.observe("red", removed=lambda entity, _: meddle(self, world, entity))
            elif name.startswith("on_"):
                getattr(world, name)("blue")(lambda a, b, _: meddle(self, world, a, b))
            elif not hasattr(specs, name):
                world.add_system(lambda world, dt: meddle(self, world), after=name)

    forms = {
        "contact": lambda self, world, contact: meddle(self, world, contact.a, contact.b),
        "impact": lambda self, world, impact: meddle(self, world, impact.a, impact.b),
        "a": lambda self, world, a, b: meddle(self, world, a.entity, b.entity),
        "entity": lambda self, world, entity: meddle(self, world, entity),
    }
    members = {
        "plugin_added": plugin_added,
        "save_state": lambda self: self.dice.getstate(),
        "load_state": lambda self, state: self.dice.setstate(state),
    }
    for name in filter(lambda name: hasattr(specs, name), hooks):
        second = (*getattr(specs, name).__code__.co_varnames, None)[1]
        members[name] = forms.get(second, lambda self, world: meddle(self, world))
    return type("Meddler", (), {name: ep.hookimpl(each) for name, each in members.items()})
