"""The system that moves characters. It runs after game code, just before the solver."""

import esper
import numpy as np

from ecsphys.collision.broadphase.search import update_trees
from ecsphys.components.character import Character, address_of, find_ground, lift_off
from ecsphys.components.collider import Collider
from ecsphys.components.parent import Parent
from ecsphys.components.path import Path, aim_along_path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.dynamics.characters.step import move_characters
from ecsphys.dynamics.characters.survey import list_unready, survey
from ecsphys.dynamics.targets import steer_to_targets
from ecsphys.ecs.database import Observer
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidValueError, NotFoundError
from ecsphys.geometry.base import ConvexShape
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.storage.bodies import NONE
from ecsphys.storage.characters import Crowd
from ecsphys.systems.base import Step
from ecsphys.systems.broadphase import BroadphaseSystem

# A pair filter may change the world, and so bring new pairs to ask about.
_MOST_ROUNDS_OF_ASKING = 3


class CharacterSystem(esper.Processor):
    """Python sees a character only when it joins, or when what it touches changes."""

    def __init__(self, hooks: Dispatcher, broadphase: BroadphaseSystem) -> None:
        self.__name__ = "Character"
        self._hooks, self._broadphase = hooks, broadphase
        self._state, self._database = hooks.state, hooks.binding.database
        self._hierarchy, self._crowd = hooks.binding.hierarchy, Crowd()
        # This also keeps alive the controllers that the crowd points to.
        self._members: list[tuple[Entity, Character]] = []
        self._passengers: list[Character] = []  # those with a parent, who only follow it
        self._outdated = True
        self._database.observe(Character, Observer(self._joined, self._left))
        self._database.observe(Parent, Observer(self._reparented, self._reparented))

    def process(self, step: Step) -> None:
        if not (self._members or self._passengers or self._database.count(Character)):
            return
        if not self._state.detect_only:
            self._drive_kinematics(step.dt)
        self._survey()
        for _ in range(_MOST_ROUNDS_OF_ASKING):
            if not self._crowd.unasked:
                break
            self._broadphase.process(step)
            self._survey()
        for character in self._passengers:
            lift_off(character)
        if move_characters(self._state, self._crowd):
            self._tell_news()

    def _joined(self, entity: Entity, character: Character) -> None:
        self._outdated = True
        find_ground(character, self._database)

    def _left(self, entity: Entity, character: Character) -> None:
        self._outdated = True

    def _reparented(self, entity: Entity, parent: Parent) -> None:
        self._outdated |= entity.alive and Character in entity

    def _drive_kinematics(self, dt: float) -> None:
        """Give bodies with a path, a target or a parent the velocity that the solver will."""
        if Path in self._database.index:
            for entity, path in self._database.query((Path,)):
                aim_along_path(entity, path, dt)
        if self._state.kinematic_targets.count:
            steer_to_targets(self._state)
        if self._hierarchy.roots:
            self._hierarchy.foresee()

    def _survey(self) -> None:
        state, crowd = self._state, self._crowd
        enrolled = len(self._members) + len(self._passengers)
        if self._outdated or enrolled != self._database.count(Character):
            self._enrol()
        if list_unready(state, crowd):
            for index in crowd.unready.used.tolist():
                self._hooks.guarded(self._prepare, *self._members[index])
            self._enrol()
            list_unready(state, crowd)
        update_trees(state)
        while not survey(state, crowd, self._hierarchy.links):
            needed, crowd.found.count = crowd.found.count, 0
            crowd.found.reserve(needed)
            crowd.sorting.reserve(2 * crowd.most_found)
            crowd.mover.neighbours.reserve(crowd.most_found)

    def _enrol(self) -> None:
        """Make the crowd anew from the entities that have a `Character`, and no parent."""
        crowd, body_row = self._crowd, self._database.body_row
        members = self._database.query((Character,))
        children = self._hierarchy.roots
        self._passengers = [each for entity, each in members if entity in children]
        members = [member for member in members if member[0] not in children]
        count = len(members)
        listed = [(address_of(each), entity, body_row(entity)) for entity, each in members]
        columns = np.array(listed, np.int64).reshape(count, 3)
        crowd.members.count = 0
        self._members = members
        for table in (crowd.members, crowd.unready, crowd.news):
            table.reserve(count)
        crowd.order.reserve(2 * count)
        if count:
            crowd.members.array[:count].view(np.int64).reshape(count, -1)[:, :3] = columns
        (placed,) = np.nonzero(columns[:, 2] >= 0)
        crowd.member_of.reserve(self._state.bodies.count)
        crowd.member_of.count = self._state.bodies.count
        crowd.member_of.used[:] = NONE
        crowd.member_of.used[columns[placed, 2]] = placed
        crowd.members.count, self._outdated = count, False

    def _prepare(self, entity: Entity, character: Character) -> None:
        """Give a character its kinematic body, or say what it lacks."""
        if not entity.alive:
            return
        if RigidBody not in entity:
            entity.add(RigidBody("kinematic"))
        body = entity[RigidBody]
        if body.kind != "kinematic" or not body.all_contacts:
            body.kind, body.all_contacts = "kinematic", True
        find_ground(character, self._database)
        if not body.enabled:
            return
        collider = entity.get(Collider)
        solid = [each.shape for each in collider.fixtures if not each.sensor] if collider else []
        if len(solid) != 1 or not isinstance(solid[0], ConvexShape):
            raise InvalidValueError(
                f"The Character on entity {int(entity)} needs a Collider with one solid convex "
                f"shape, such as a Capsule, but has {solid or 'none'}."
            )
        if Transform not in entity:
            raise NotFoundError(f"The Character on entity {int(entity)} needs a Transform.")

    def _tell_news(self) -> None:
        owners = self._hooks.store.bodies.owners
        for index, ground, wall, ceiling in self._crowd.news.used.tolist():
            touched = vars(self._members[index][1])
            touched["ground"] = None if ground == NONE else owners[ground]
            touched["wall"] = None if wall == NONE else owners[wall]
            touched["ceiling"] = None if ceiling == NONE else owners[ceiling]
