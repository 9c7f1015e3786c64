"""The continuous collision stage."""

from ecsphys.collision.ccd import (
    apply_tois,
    contact_for,
    filters_ask,
    find_candidates,
    pair_still_valid,
    ride_ramps,
    sweep_candidates,
)
from ecsphys.collision.ramps import MOST_LEGS
from ecsphys.dynamics.islands.sleep import wake_carried
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.events import Contact, ContactData, TimeOfImpact
from ecsphys.hooks.vetoes import ask_pair, filters_manifolds, manifold_allowed, solve_allowed
from ecsphys.storage.contacts import PRE_SOLVE, ToiPair
from ecsphys.systems.base import PhysicsSystem, Step
from ecsphys.systems.plugin_paths import batches
from ecsphys.systems.plugin_paths.ccd import sweep_again

_VETO_HOOKS = frozenset({
    "filter_toi_pair", "filter_penetration", "filter_manifold", "pre_solve", "pre_solve_batch",
    "time_of_impact",
})  # fmt: skip


class CcdSystem(PhysicsSystem):
    """Sweeps fast bodies along the step's motion, and moves them back to what they hit."""

    name = "ccd"

    def process(self, step: Step) -> None:
        state = self._state
        if not state.fast_count or step.settings.ccd == "off":
            return
        candidates = self._store.fill_sort_buffer(find_candidates)
        if not candidates:
            return
        state.toi_pairs.reserve(candidates)
        hits = sweep_candidates(state)
        if delegate := self._slots.delegates.get("toi"):
            hits = sweep_again(delegate)
        self._store.reserve_contacts(hits)
        has_rules = bool(self._hooks.rules["contact"])
        has_vetoes = has_rules or not _VETO_HOOKS.isdisjoint(self._hooks.calls)
        asks_pairs = "filter_pair" in self._hooks.calls or filters_ask(state)
        if has_vetoes or asks_pairs or self._hooks.wants[PRE_SOLVE]:
            self._filter_tois()
        if hits:
            riders = apply_tois(state)
            wake_carried(state)
            if riders:
                self._store.reserve_contacts(riders * MOST_LEGS)
                ride_ramps(state, has_vetoes)

    def _filter_tois(self) -> None:
        hooks, owners = self._hooks, self._store.fixtures.owners
        asks_all = "filter_toi_pair" in hooks.calls
        tois = self._state.toi_pairs
        for index in range(tois.count) if asks_all else tois.used["hit"].nonzero()[0].tolist():
            toi = tois.rows[index]
            if asks_all and self._still_valid(toi):
                toi.hit &= hooks.call("filter_toi_pair", owners[toi.a][0], owners[toi.b][0])
            if toi.hit and not toi.sensor:
                toi.hit = self._still_valid(toi) and self._may_stop(toi)

    def _still_valid(self, toi: ToiPair) -> bool:
        return pair_still_valid(self._state, toi.a, toi.b)

    def _may_stop(self, toi: ToiPair) -> bool:
        """Ask what detection and the solver would, had they met this pair."""
        state, hooks, owners = self._state, self._hooks, self._store.fixtures.owners
        row = contact_for(state, toi.a, toi.b)
        if state.contacts.rows[row].needs_filter:
            ask_pair(hooks, row)
        pair = state.contacts.rows[row]
        if pair.pair_rejected or not self._still_valid(toi):
            return False
        normal, point = Vec2(*toi.normal), Vec2(*toi.point)
        a, b = (state.bodies.rows[pair.bodies[side]] for side in range(2))
        approach = max((Vec2(*a.velocity) - b.velocity).dot(normal), 0.0)
        record = ContactData(
            0, row, 1, True, False, False, *normal, *point, *point,
            0.0, 0.0, 0.0, 0.0, approach, pair.friction, pair.restitution, pair.tangent_speed,
            pair.key,
        )  # fmt: skip
        contact = Contact(PRE_SOLVE, record, owners[toi.a], owners[toi.b])
        if filters_manifolds(hooks) and not manifold_allowed(hooks, contact):
            return False
        allowed = solve_allowed(hooks, contact)
        if "pre_solve_batch" in hooks.calls:
            allowed &= batches.may_stop(hooks, contact, (toi.a, toi.b))
        for rule in hooks.rules["contact"] if allowed and self._still_valid(toi) else ():
            allowed = allowed and hooks.guarded(rule, row, normal, point) is not False
        if not allowed:
            return False
        sides = (contact.a, contact.b, contact.fixture_a, contact.fixture_b)
        return hooks.call("time_of_impact", TimeOfImpact(*sides, toi.fraction, point, normal))
