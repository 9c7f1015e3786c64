"""Whether the tables hold anything for Python to see to. It costs one read, and saves many."""

from ecsphys.jit import atomic_kernel
from ecsphys.storage.contacts import HIT, PERSIST, POST_SOLVE, PRE_SOLVE
from ecsphys.storage.state import State


@atomic_kernel
def before_solve(s: State) -> bool:
    driven = s.kinematic_targets.count > 0 or s.timed_forces.count > 0
    return driven or s.detect_only or s.listener_masks.wants[PRE_SOLVE]


@atomic_kernel
def after_solve(s: State) -> bool:
    broke = s.work.failed_joint != 0 or s.work.broken_joints.count > 0
    heard = s.listener_masks.wants[POST_SOLVE] or s.listener_masks.wants[HIT]
    wild = s.diverged or s.speed_limited_entity != 0
    return broke or heard or wild or s.kinematic_targets.count > 0


@atomic_kernel
def after_step(s: State) -> bool:
    return s.events.count > 0 or s.sleep_changed.count > 0 or s.listener_masks.wants[PERSIST]
