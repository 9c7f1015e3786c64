"""Rules: an author's function, which a stage runs over each of its contacts or bodies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec

from ecsphys.bridge.plugin_algorithms import revisit_all
from ecsphys.checks import LARGEST
from ecsphys.collision.narrowphase.recycling import MOST_MOTION
from ecsphys.compiled.loops import Looped
from ecsphys.compiled.views import BodyView, PartView, View, body_view, vec
from ecsphys.compiler.arguments import expect
from ecsphys.errors import InvalidTypeError, PluginError
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.listeners import Subscription
from ecsphys.storage.bodies import FIRST_AWAKE, NONE
from ecsphys.storage.contacts import Contact
from ecsphys.storage.state import State
from ecsphys.world.core import engine_of
from ecsphys.world.engine import Engine
from ecsphys.world.world import World

P = ParamSpec("P")

_ZERO = Vec2(0.0, 0.0)


@dataclass(slots=True, eq=False, repr=False)
class ContactView(View):
    """Two fixtures that touch or soon may, as a rule reads them."""

    _state: State
    _contact: Contact
    _foreseen: bool  # by a sweep, which found `_point`
    _point: Vec2
    normal: Vec2
    """From `a` to `b`."""
    friction: float
    restitution: float
    tangent_speed: float

    @property
    def a(self) -> BodyView:
        return body_view(self._state.bodies[self._contact.bodies[0]])

    @property
    def b(self) -> BodyView:
        return body_view(self._state.bodies[self._contact.bodies[1]])

    @property
    def part_a(self) -> PartView:
        return PartView(self._state, self._contact.fixtures[0], NONE)

    @property
    def part_b(self) -> PartView:
        return PartView(self._state, self._contact.fixtures[1], NONE)

    @property
    def point(self) -> Vec2:
        """In the world; midway, if there are two."""
        if self._foreseen:
            return self._point
        # The points go with the body whose motion recycling measures, as they do in events.
        contact = self._contact
        anchors = contact.manifold.anchor_a if contact.frame else contact.manifold.anchor_b
        center = vec(self._state.bodies[contact.bodies[1 - contact.frame]].center)
        return center + (vec(anchors[0]) + vec(anchors[contact.count - 1])) * 0.5

    @property
    def separation(self) -> float:
        """The least gap, which is negative where they overlap."""
        gaps = self._contact.manifold.separation
        return 0.0 if self._foreseen else min(gaps[0], gaps[1])

    @property
    def touching(self) -> bool:
        """False for a speculative contact."""
        return self._foreseen or self._contact.is_touching

    @property
    def relative_velocity(self) -> Vec2:
        """Of `b` against `a`, at `point`."""
        point = self.point
        return self.b.velocity_at(point) - self.a.velocity_at(point)

    @property
    def normal_impulse(self) -> float:
        """Over the whole of the last step."""
        return self._contact.impulses.step_normal


@dataclass(slots=True, eq=False, repr=False)
class ContactEdit(ContactView):
    """A contact about to be solved. Its material and `enabled` can be assigned, for one step."""

    WRITABLE: ClassVar = ("friction", "restitution", "tangent_speed", "enabled")

    enabled: bool
    """False lets the two pass through each other."""


def _edit_of(s: State, contact: Contact, foreseen: bool, point: Vec2, normal: Vec2) -> ContactEdit:
    stored = contact.manifold
    material = stored.friction, stored.restitution, stored.tangent_speed
    return ContactEdit(s, contact, foreseen, point, normal, *material, True)


def _store(contact: Contact, edit: ContactEdit) -> None:
    stored, given = contact.manifold, (edit.friction, edit.restitution, edit.tangent_speed)
    if given == (stored.friction, stored.restitution, stored.tangent_speed):
        return
    if not (0.0 <= given[0] <= LARGEST and 0.0 <= given[1] <= LARGEST and abs(given[2]) <= LARGEST):
        raise PluginError(
            f"A rule gave a contact friction {given[0]}, restitution {given[1]} and tangent_speed"
            f" {given[2]}. All must be finite, and the first two not negative."
        )
    stored.friction, stored.restitution, stored.tangent_speed = given
    contact.overridden = True


def _contact_loop(rule: Any) -> Any:
    def each_contact(s: State, row: int, normal: Vec2, point: Vec2, arguments: Any) -> bool:
        """With a row, it only says whether an impact that a sweep has found may stop a body."""
        if row != NONE:
            foreseen = _edit_of(s, s.contacts[row], True, point, normal)
            rule(foreseen, *arguments)
            return foreseen.enabled
        for index in range(s.active.count):
            entry = s.active[index]
            if entry.bucket != NONE:
                contact = s.contacts[entry.contact]
                edit = _edit_of(s, contact, False, point, vec(contact.manifold.normal))
                rule(edit, *arguments)
                _store(contact, edit)
                if not edit.enabled:
                    # As in `skip_contact`.
                    contact.solvable, contact.passing_one_way = False, contact.one_way
                    entry.bucket = NONE
        return True

    return each_contact


def _sleep_loop(rule: Any) -> Any:
    def each_body(s: State, arguments: Any) -> None:
        for place in range(FIRST_AWAKE, s.awake.count):
            entry = s.awake[place]
            if not entry.kinematic:
                body = body_view(s.bodies[entry.body])
                entry.ready_to_sleep = expect(bool, rule(body, entry.ready_to_sleep, *arguments))

    return each_body


def _recycling_loop(rule: Any) -> Any:
    def each_manifold(s: State, arguments: Any) -> None:
        for index in range(s.active.count):
            entry = s.active[index]
            if not entry.seen or entry.recycled or entry.idle:
                continue
            contact = s.contacts[entry.contact]
            stored, cache = contact.manifold, contact.cache
            if contact.count > 0 and cache.tolerance >= 0.0:
                material = stored.friction, stored.restitution, stored.tangent_speed
                view = ContactView(s, contact, False, _ZERO, vec(stored.normal), *material)
                distance = expect(float, rule(view, cache.tolerance, *arguments))
                if not distance >= 0.0:
                    raise PluginError(f"A recycling rule must return 0 or more, not {distance}.")
                cache.tolerance = min(distance, MOST_MOTION)

    return each_manifold


class _Rule(Looped):
    _STAGE: ClassVar[str]

    def _add(self, world: World, args: Any, keywords: Any) -> Subscription:
        if not isinstance(world, World):
            raise InvalidTypeError(f"A rule is added to a world, not to {world!r}.")
        engine = engine_of(world)
        return engine.turn.run(self._join, engine, self._arguments(args, keywords))

    def _join(self, engine: Engine, arguments: Any) -> Subscription:
        engine.database.check_open()
        rules, run = engine.hooks.rules, self._runner(engine.state, arguments)
        # A mistake should show now, and not in the middle of some later step.
        self.prepare()
        self._loop.check(arguments)

        def leave() -> None:
            rules[self._STAGE] = tuple(each for each in rules[self._STAGE] if each is not run)
            self._changed(engine)

        rules[self._STAGE] += (run,)
        self._changed(engine)
        return engine.roster.adopt(Subscription(self.python, lambda _: engine.turn.run(leave)))

    def _runner(self, s: State, arguments: Any) -> Callable[..., Any]:
        return lambda: s.awake.count > FIRST_AWAKE and self._loop.run(s, arguments)

    def _changed(self, engine: Engine) -> None:
        """A rule has come or gone."""


class contact_rule(_Rule, Generic[P]):
    """Compile a `function(contact: ContactEdit, ...)` that edits or vetoes one contact."""

    _HANDED, _STAGE = ("contact",), "contact"

    def __init__(self, function: Callable[Concatenate[ContactEdit, P], None]) -> None:
        super().__init__(function, _contact_loop)

    def add(self, world: World, /, *args: P.args, **keywords: P.kwargs) -> Subscription:
        """Run it before every solve, for each contact, and for each impact that CCD finds."""
        return self._add(world, args, keywords)

    def _runner(self, s: State, arguments: Any) -> Callable[..., Any]:
        def run(row: int = NONE, normal: Vec2 = _ZERO, point: Vec2 = _ZERO) -> Any:
            idle = row == NONE and not s.active.count
            return idle or self._loop.run(s, row, normal, point, arguments)

        return run


class sleep_rule(_Rule, Generic[P]):
    """Compile a `function(body: BodyView, still: bool, ...)` that says whether a body is still."""

    _HANDED, _STAGE = ("body", "still"), "sleep"

    def __init__(self, function: Callable[Concatenate[BodyView, bool, P], bool]) -> None:
        super().__init__(function, _sleep_loop)

    def add(self, world: World, /, *args: P.args, **keywords: P.kwargs) -> Subscription:
        """Run it in every step, for each awake dynamic body. `still` is the verdict so far."""
        return self._add(world, args, keywords)

    def _changed(self, engine: Engine) -> None:
        # The sleep stage turns it off again.
        engine.state.listener_masks.rules_sleep = True


class recycling_rule(_Rule, Generic[P]):
    """Compile a `function(contact: ContactView, distance: float, ...)` that returns a distance.

    That is how far the two shapes may move against each other before their manifold is renewed.
    """

    _HANDED, _STAGE = ("contact", "distance"), "recycling"

    def __init__(self, function: Callable[Concatenate[ContactView, float, P], float]) -> None:
        super().__init__(function, _recycling_loop)

    def add(self, world: World, /, *args: P.args, **keywords: P.kwargs) -> Subscription:
        """Run it for each manifold that is computed. `distance` is the answer so far."""
        return self._add(world, args, keywords)

    def _runner(self, s: State, arguments: Any) -> Callable[..., Any]:
        return lambda: self._loop.run(s, arguments)

    def _changed(self, engine: Engine) -> None:
        if not engine.database.closed:
            revisit_all(engine.state, False)
