"""The checks pass sound joints and forces, and catch each subtly broken one for its own reason."""

import math

import pytest

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.compiled import Constraint, JointRow, force_field
from ecsphys.testing import ConformanceError, check_force, check_joint
from ecsphys_plugins.buoyancy import Water
from ecsphys_plugins.fields import Attractor, UniformField, Wind
from tests.compiler.joints import Hinge, Rod, Rope, Slider, Weld, along, pinned, turned

AT = (0.1, 0.2)


def span(a, b):
    return (a[ep.Transform].position - b[ep.Transform].position).length


class Level(Constraint, locked=1):
    """Keeps two anchors at one height in the world."""

    def rows(self, a, b):
        return (along(b.anchor.y - a.anchor.y, Vec2(0, 1), a.arm, b.arm),)


class Gears(Constraint, locked=1):
    start: float

    def rows(self, a, b):
        return (JointRow(b.angle + 2 * a.angle - self.start, angular_a=2, angular_b=1),)


def gears(a, b):
    return Gears(a, b, start=b[ep.Transform].angle + 2 * a[ep.Transform].angle)


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda a, b: Hinge(a, b, AT, motor_speed=9), {}),
        (lambda a, b: Hinge(a, b, AT, scale=300, limits=(-1, 1)), {}),
        (lambda a, b: Weld(a, b, AT), {}),
        (lambda a, b: Slider(a, b, AT, axis=(0.6, 0.8)), {}),
        (lambda a, b: Rod(a, b, length=span(a, b)), {}),
        (lambda a, b: Rope(a, b, limits=(0.5, 6)), {}),
        (lambda a, b: Level(a, b, AT), {"grounded": True}),
        (gears, {"grounded": True}),
    ],
)
def test_a_sound_joint_passes(make, options):
    check_joint(make, cases=4, **options)


class Flawed(Constraint, locked=2, driven=True):
    flaw: int

    def rows(self, a, b):
        gap, axis, angle = b.anchor - a.anchor, a.rotate((1, 0)), turned(self, a, b)
        x, y = pinned(a, b)
        across = axis.perpendicular()
        slide = along(gap.dot(axis), axis, a.arm + gap, b.arm)
        guide = along(gap.dot(across), across, a.arm + gap, b.arm)
        wrapped = JointRow(Vec2(1, 0).rotated(angle.position).angle, angular_a=-1, angular_b=1)
        flaw = self.flaw
        if flaw == 0:  # one lever has the wrong sign
            x = JointRow(x.position, x.linear_a, -x.angular_a, x.linear_b, x.angular_b)
        elif flaw == 1:  # the arm is taken from the origin, and not from the centre of mass
            y = along(gap.y, Vec2(0, 1), a.arm, b.anchor - b.to_world((0, 0)))
        elif flaw == 2:  # the axis turns with a, and the Jacobian forgets it
            return along(gap.dot(across), across, a.arm, b.arm), angle, slide
        elif flaw == 3:  # the axis does not turn with a
            return along(gap.y, Vec2(0, 1), a.arm, b.arm), angle, x
        elif flaw == 4:  # the angle counts from zero
            return guide, JointRow(b.angle - a.angle, angular_a=-1, angular_b=1), slide
        elif flaw == 5:  # the angle wraps
            angle = wrapped
        elif flaw == 6:  # the position is in degrees, and its Jacobian is not
            angle = JointRow(math.degrees(angle.position), angular_a=-1, angular_b=1)
        elif flaw == 7:  # a row was copied, and not changed
            y = x
        elif flaw == 8:  # the arm was not turned with its body
            y = along(gap.y, Vec2(0, 1), a.arm, b.arm.rotated(-b.angle))
        elif flaw == 9:  # it is 0.1% out
            x = JointRow(x.position * 1.001, x.linear_a, x.angular_a, x.linear_b, x.angular_b)
        elif flaw == 10:  # it holds b to the world, not to a
            held = JointRow(b.anchor.x - 0.1, linear_b=Vec2(1, 0), angular_b=-b.arm.y)
            return held, y, angle
        elif flaw == 11:  # it divides by a gap that is zero when it holds
            x = along(gap.length, gap / gap.length, a.arm, b.arm)
        elif flaw == 12:  # a locked angle is right only within half a turn of the world's axes
            turn = b.rotate((1, 0)).angle - a.rotate((1, 0)).angle - self.reference_angle
            return guide, JointRow(turn, angular_a=-1, angular_b=1), slide
        return x, y, angle


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("flaw", "words"),
    list(
        enumerate(
            [
                "Row 0 gives angular_a",
                "Row 1 gives angular_b",
                "Row 0 gives angular_a",
                "makes angular momentum",
                "row 1 starts at",
                "position jumps",
                "Row 2 gives angular_a",
                "Row 1 measures no motion",
                "Row 1 gives angular_b",
                "Row 0 gives linear_a.x",
                "makes momentum",
                "ZeroDivisionError|Row [01]",
                "Locked row . (is out|starts at -?6.28)",
            ]
        )
    ),
)
def test_a_broken_joint_is_caught(flaw, words, seed):
    with pytest.raises(ConformanceError, match=words) as caught:
        check_joint(lambda a, b: Flawed(a, b, AT, flaw=flaw), seed=seed)
    # The case is code that runs.
    exec(str(caught.value).partition("\n\n")[2], {"ep": ep, "world": ep.World()})


def test_the_same_class_with_no_flaw_passes():
    check_joint(lambda a, b: Flawed(a, b, AT, flaw=-1), cases=3)


def bundled(*components, gravity=(0, 0)):
    def install(world):
        world.gravity = gravity
        for name in ("fields", "buoyancy"):
            world.plugins.add(name)
        world.spawn(*(each() for each in components))

    return install


def pool():
    return ep.Collider(ep.Box(40, 20, offset=(0, -9.5)), sensor=True)


@force_field
def single(body, flaw: int, dt: float):
    tip, v = body.to_world((0.3, 0.1)), body.velocity
    if flaw == -1:  # a spring from a point of the body to the origin
        body.apply_force(-tip, tip)
    elif flaw == -2:  # a magnetic field
        body.velocity = v.rotated(2 * dt)
    elif flaw == -3:  # drag, taken implicitly
        body.velocity = v / (1 + dt * 3 / body.mass)
    elif flaw == 0:  # the spring's torque is forgotten
        body.force = -tip
    elif flaw == 1:  # or is taken about the origin of the body
        body.force, body.torque = -tip, (tip - body.position).cross(-tip)
    elif flaw == 2:  # an oval well, with its gradient scaled wrongly
        body.force = -body.center.normalized() * Vec2(body.center.x, 1.2 * body.center.y).length
    elif flaw == 3:  # drag, taken explicitly
        body.force = v * -3
    elif flaw == 4:  # drag by the step, and not by the second
        body.velocity = v * 0.99
    elif flaw == 5:  # a pull that divides by zero at its centre
        body.force = body.center / -body.center.length
    elif flaw == 6:  # a torque that divides by the inertia
        body.angular_velocity += dt / body.inertia
    elif flaw == 7:  # a magnetic field with a sign lost
        body.force = Vec2(v.y, v.x)
    elif flaw == 8:  # drag on the spin, with its sign lost
        body.torque = 0.1 * body.angular_velocity * body.inertia
    elif flaw == 9:  # an impulse where a force is wanted
        body.force = -body.center * (dt * 60)


def field(flaw):
    return lambda world: world.add_system(lambda world, dt: single.apply(world, flaw, dt))


def mutual(flaw):
    def system(world, dt):
        bodies = [body for _, body in world.query(ep.RigidBody) if body.kind == "dynamic"]
        for one in bodies:
            for other in bodies:
                pull = other.world_center - one.world_center
                if flaw == "mass":
                    pull *= other.mass
                elif flaw == "skew":
                    pull = Vec2(pull.x, 1.1 * pull.y)
                one.apply_force(pull, wake=flaw == "wakes")

    return lambda world: world.add_system(system)


CONSERVATIVE, DISSIPATIVE, INTERNAL = (
    {n: True} for n in ("conservative", "dissipative", "internal")
)


@pytest.mark.parametrize(
    ("install", "options"),
    [
        (bundled(ep.Transform, lambda: Attractor(20)), CONSERVATIVE),
        (bundled(lambda: UniformField((1, 2))), CONSERVATIVE),
        (bundled(lambda: Wind((0, 0), drag=5)), DISSIPATIVE),
        (bundled(lambda: Wind((4, 0))), {}),
        (bundled(pool, lambda: Water(drag=0), gravity=(0, -10)), CONSERVATIVE),
        (bundled(pool, Water), DISSIPATIVE),
        (field(-1), CONSERVATIVE),
        (field(-2), CONSERVATIVE | DISSIPATIVE),
        (field(-3), DISSIPATIVE),
        (mutual(None), CONSERVATIVE | INTERNAL),
    ],
)
def test_a_sound_force_passes(install, options):
    check_force(install, cases=4, **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("install", "options", "words"),
    [
        (field(0), CONSERVATIVE, "no potential"),
        (field(1), CONSERVATIVE, "no potential"),
        (field(2), CONSERVATIVE, "no potential"),
        (field(3), DISSIPATIVE, "multiplied by 0.001|speed limit"),
        (field(4), {}, "depends on dt"),
        (field(5), {}, "ZeroDivisionError"),
        (field(6), {}, "ZeroDivisionError"),
        (field(7), CONSERVATIVE, "does work"),
        (field(8), DISSIPATIVE, "took the kinetic energy"),
        (field(9), {}, "depends on dt"),
        (field(10), {}, "moved no body"),
        (mutual("mass"), INTERNAL, "makes momentum"),
        (mutual("skew"), INTERNAL, "makes angular momentum"),
        (mutual("wakes"), {}, "keeps bodies awake"),
    ],
)
def test_a_broken_force_is_caught(install, options, words, seed):
    with pytest.raises(ConformanceError, match=words):
        check_force(install, seed=seed, **options)
