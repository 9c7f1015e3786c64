"""The stage of islands and sleep."""

from ecsphys.dynamics.islands.sleep import count_verdicts, sleep_islands
from ecsphys.storage.bodies import FIRST_AWAKE
from ecsphys.systems.base import PhysicsSystem, Step


class SleepSystem(PhysicsSystem):
    """Puts an island to sleep once all its bodies have been slow for long enough."""

    name = "sleep"

    def process(self, step: Step) -> None:
        if self._state.listener_masks.rules_sleep:
            self._follow_rules()
        if step.settings.sleep and self._state.awake.count > FIRST_AWAKE:
            sleep_islands(self._state)

    def _follow_rules(self) -> None:
        rules = self._hooks.rules["sleep"]
        for rule in rules:
            self._hooks.guarded(rule)
        count_verdicts(self._state)
        # Not when the last rule goes, which may be after the solver has left the counting to this.
        self._state.listener_masks.rules_sleep = bool(rules)
