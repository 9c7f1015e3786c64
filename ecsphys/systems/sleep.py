"""The stage of islands and sleep."""

from ecsphys.dynamics.islands.sleep import sleep_islands
from ecsphys.storage.bodies import FIRST_AWAKE
from ecsphys.systems.base import PhysicsSystem, Step


class SleepSystem(PhysicsSystem):
    """Puts an island to sleep once all its bodies have been slow for long enough."""

    name = "sleep"

    def process(self, step: Step) -> None:
        if step.settings.sleep and self._state.awake.count > FIRST_AWAKE:
            sleep_islands(self._state)
