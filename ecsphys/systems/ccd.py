"""The continuous collision stage."""

from ecsphys.collision.ccd import (
    apply_strikes,
    contact_for,
    filters_ask,
    find_candidates,
    still_stands,
    sweep_candidates,
)
from ecsphys.dynamics.islands.sleep import wake_carried
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.events import Contact, Record, TimeOfImpact
from ecsphys.storage.contacts import PRE_SOLVE, Strike
from ecsphys.systems.context import PhysicsSystem, Step
from ecsphys.systems.plugin_paths import batches
from ecsphys.systems.plugin_paths.ccd import sweep_again
from ecsphys.systems.vetoes import ask_pair, filters_manifolds, manifold_allowed, solve_allowed


class CcdSystem(PhysicsSystem):
    """Sweeps fast bodies along the step's motion, and moves them back to what they hit."""

    name = "ccd"

    def process(self, step: Step) -> None:
        state = self._state
        if not state.fast_count or step.settings.ccd == "off":
            return
        candidates = self._store.fill_keyed(find_candidates)
        if not candidates:
            return
        state.strikes.reserve(candidates)
        hits = sweep_candidates(state)
        if delegate := self._pipeline.delegates.get("toi"):
            hits = sweep_again(delegate)
        self._store.reserve_contacts(hits)
        if self._pipeline.hooks or self._pipeline.wants[PRE_SOLVE] or filters_ask(state):
            self._vet()
        if hits:
            apply_strikes(state)
            wake_carried(state)

    def _vet(self) -> None:
        pipeline, owners = self._pipeline, self._store.fixtures.owners
        asks_all = "filter_toi_pair" in pipeline.hooks
        strikes = self._state.strikes
        for index in (
            range(strikes.count) if asks_all else strikes.used["hit"].nonzero()[0].tolist()
        ):
            strike = strikes.rows[index]
            if asks_all and self._stands(strike):
                strike.hit &= pipeline.call(
                    "filter_toi_pair", owners[strike.a][0], owners[strike.b][0]
                )
            if strike.hit and not strike.sensor:
                strike.hit = self._stands(strike) and self._may_stop(strike)

    def _stands(self, strike: Strike) -> bool:
        return still_stands(self._state, strike.a, strike.b)

    def _may_stop(self, strike: Strike) -> bool:
        """Ask what detection and the solver would, had they met this pair."""
        state, pipeline, owners = self._state, self._pipeline, self._store.fixtures.owners
        row = contact_for(state, strike.a, strike.b)
        if state.contacts.rows[row].unasked:
            ask_pair(pipeline, row)
        pair = state.contacts.rows[row]
        if pair.rejected or not self._stands(strike):
            return False
        normal, point = Vec2(*strike.normal), Vec2(*strike.point)
        a, b = (state.bodies.rows[pair.bodies[side]] for side in range(2))
        approach = max((Vec2(*a.velocity) - b.velocity).dot(normal), 0.0)
        record = Record(
            0, row, 1, True, False, False, *normal, *point, *point,
            0.0, 0.0, 0.0, 0.0, approach, pair.friction, pair.restitution, pair.tangent_speed,
            pair.key,
        )  # fmt: skip
        contact = Contact(PRE_SOLVE, record, owners[strike.a], owners[strike.b])
        if filters_manifolds(pipeline) and not manifold_allowed(pipeline, contact):
            return False
        allowed = solve_allowed(pipeline, contact)
        if "pre_solve_batch" in pipeline.hooks:
            allowed &= batches.may_stop(pipeline, contact)
        if not allowed:
            return False
        sides = (contact.a, contact.b, contact.fixture_a, contact.fixture_b)
        return pipeline.call("time_of_impact", TimeOfImpact(*sides, strike.fraction, point, normal))
