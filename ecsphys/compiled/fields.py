"""Force fields: an author's function, for each awake dynamic body of a world or of a region."""

from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec

import numpy as np

from ecsphys.checks import LARGEST
from ecsphys.compiled.loops import Looped
from ecsphys.compiled.views import FIXTURE, NEXT, SENSOR, BodyEdit, vec
from ecsphys.compiler.kinds import Array
from ecsphys.dynamics.islands.sleep import wake_all
from ecsphys.dynamics.islands.visitors import wake_visitors
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidTypeError, PluginError
from ecsphys.geometry.vector import Vec2
from ecsphys.storage.bodies import AT_REST, CONTACTS, FIRST_AWAKE, NONE, Body
from ecsphys.storage.contacts import Contact
from ecsphys.storage.state import State
from ecsphys.world.core import engine_of
from ecsphys.world.engine import Engine
from ecsphys.world.world import World

P = ParamSpec("P")

_NO_LINKS, _NO_HEADS = np.zeros((0, 3), np.int64), np.zeros(0, np.int64)


def _visitor(s: State, contact: Contact, region: int) -> int:
    """The side of a contact on which a solid fixture of a dynamic body is in a region's sensor."""
    side = int(contact.bodies[0] == region)
    if contact.bodies[1 - side] != region or not contact.was_touching:
        return NONE
    solid = not s.fixtures[contact.fixtures[side]].material.sensor
    is_dynamic = s.bodies[contact.bodies[side]].island != NONE
    return side if solid and is_dynamic and contact.sensor else NONE


def _rank(s: State, link: Array[int]) -> int:
    return s.fixtures[link[FIXTURE]].serial << 32 | s.fixtures[link[SENSOR]].serial


def _link_visitors(s: State, region: int, links: Array[Array[int]], heads: Array[int]) -> None:
    """List each awake body's overlaps. Its order is the fixtures', so no sum hangs on history."""
    body, count = s.bodies[region], 0
    # The region's own list has its sleepers too, so take the active list if that is shorter.
    edge, by_edges = body.first_edge[CONTACTS], body.edge_count[CONTACTS] < s.active.count
    for index in range(len(links)):
        contact = s.contacts[edge >> 1 if by_edges else s.active[index].contact]
        edge = contact.next[edge & 1] if by_edges else edge
        side = _visitor(s, contact, region)
        place = AT_REST if side == NONE else s.bodies[contact.bodies[side]].solver_index
        if place == AT_REST:
            continue
        link = links[count]
        link[FIXTURE], link[SENSOR] = contact.fixtures[side], contact.fixtures[1 - side]
        before, after = NONE, heads[place]
        while after != NONE and _rank(s, links[after]) < _rank(s, link):
            before, after = after, links[after][NEXT]
        link[NEXT] = after
        if before == NONE:
            heads[place] = count
        else:
            links[before][NEXT] = count
        count += 1


def _is_usable(vector: Vec2, number: float) -> bool:
    return abs(vector.x) <= LARGEST and abs(vector.y) <= LARGEST and abs(number) <= LARGEST


def _store(body: Body, edit: BodyEdit) -> None:
    if edit.force != (0.0, 0.0) or edit.torque != 0.0:
        body.force.x += edit.force.x
        body.force.y += edit.force.y
        body.torque += edit.torque
        body.has_force = True
    if edit.velocity != vec(body.velocity) and not body.options.fixed_translation:
        body.velocity.x, body.velocity.y = edit.velocity
    if edit.angular_velocity != body.spin and not body.options.fixed_rotation:
        body.spin = edit.angular_velocity


def _loop_around(field: Any) -> Any:
    def each_body(
        s: State, region: int, links: Array[Array[int]], heads: Array[int], arguments: Any
    ) -> None:
        if region != NONE:
            _link_visitors(s, region, links, heads)
        for place in range(FIRST_AWAKE, s.awake.count):
            first = NONE if region == NONE else heads[place]
            if s.awake[place].kinematic or (region != NONE and first == NONE):
                continue
            body = s.bodies[s.awake[place].body]
            edit = BodyEdit(
                body, vec(body.velocity), body.spin, Vec2(0.0, 0.0), 0.0, s, links, first
            )
            field(edit, *arguments)
            if not _is_usable(edit.force, edit.torque):
                raise PluginError(
                    f"A field gave entity {body.entity} a force or a torque that is not finite,"
                    " or is beyond 1e15."
                )
            if not _is_usable(edit.velocity, edit.angular_velocity):
                raise PluginError(
                    f"A field gave entity {body.entity} a velocity that is not finite,"
                    " or is beyond 1e15."
                )
            _store(body, edit)

    return each_body


def _engine_for(where: object) -> Engine:
    if not isinstance(where, World | Entity):
        raise InvalidTypeError(f"Expected a world, or an entity that has sensors, not {where!r}.")
    return engine_of(where.world if isinstance(where, Entity) else where)


class force_field(Looped, Generic[P]):
    """Compile a `function(body: BodyEdit, ...)` that pushes one body, or sets its velocity."""

    _HANDED = ("body",)

    def __init__(self, function: Callable[Concatenate[BodyEdit, P], None]) -> None:
        super().__init__(function, _loop_around)

    def apply(self, where: World | Entity, /, *args: P.args, **keywords: P.kwargs) -> None:
        """Run it for the awake dynamic bodies of a world, or those in an entity's sensors.

        Its forces last for one step, so call it from a system. Like gravity, they wake nothing.
        """
        engine = _engine_for(where)
        engine.turn.run(self._apply, engine, where, self._arguments(args, keywords))

    def _apply(self, engine: Engine, where: World | Entity, arguments: Any) -> None:
        engine.database.check_open()
        s = engine.state
        region = engine.database.body_row(where) if isinstance(where, Entity) else NONE
        if s.awake.count == FIRST_AWAKE:
            return
        if not isinstance(where, Entity):
            self._loop.run(s, NONE, _NO_LINKS, _NO_HEADS, arguments)
        elif region != NONE and (
            most := min(s.bodies[region].edge_count[CONTACTS], s.active.count)
        ):
            links, heads = np.empty((most, 3), np.int64), np.full(s.awake.count, NONE, np.int64)
            self._loop.run(s, region, links, heads, arguments)


def wake(where: World | Entity) -> None:
    """Wake the bodies of a world, or those in an entity's sensors: for when a field changes."""
    engine = _engine_for(where)
    engine.turn.run(_wake, engine, where)


def _wake(engine: Engine, where: World | Entity) -> None:
    engine.database.check_open()
    if not isinstance(where, Entity):
        wake_all(engine.state)
    elif (region := engine.database.body_row(where)) != NONE:
        wake_visitors(engine.state, region)
