"""The simulation gives the same bits from commit to commit, and on every platform.

These are alarms and not promises. A move, a renaming or an optimisation must leave them alone, and
so must another platform: a failure there is a bug. Pin a hash anew only in a commit that sets out
to correct the physics, and say in its message what was corrected. The files in `1/` never change.
"""

import runpy
from pathlib import Path
from types import SimpleNamespace

import ecsphys as ep

HERE = Path(__file__).parent
recorded = SimpleNamespace(**runpy.run_path(HERE / "recorded.py"))
yard = SimpleNamespace(**runpy.run_path(HERE / "yard.py"))

# What `python tests/releases/yard.py` prints.
YARD = "8f217fe94859e524f4b51e7ac08a03ea8cc75f856d9491e84451acedcf0310c3"
# The `state_hash` after a replay. The recording's own is that of release 1's physics.
REPLAY = "level:ed6927a01edac37e3e8cb907356990959baa7bcebd409ac0d0826f8bd782ab0e"


def test_the_yard_ends_in_its_pinned_state():
    """Pin it anew only for a deliberate correction of the physics."""
    world = yard.build()
    world.step(yard.STEPS)
    assert world.state_hash() == YARD


def test_the_yard_passes_through_what_its_hash_is_to_guard():
    seen = set()

    class Watcher:
        @ep.hookimpl
        def body_sleep(self):
            seen.add("sleep")

        @ep.hookimpl
        def body_wake(self):
            seen.add("waking")

        @ep.hookimpl
        def joint_broken(self):
            seen.add("breakage")

        @ep.hookimpl
        def time_of_impact(self, impact):
            if "shot" in impact.a or "shot" in impact.b:
                seen.add("sweep")

        @ep.hookimpl
        def post_solve(self, contact):
            bounced = contact.restitution and contact.approach_speed > 1
            signs = {"bounce": bounced, "friction": contact.tangent_impulse}
            seen.update(name for name, sign in signs.items() if sign)
            if contact.recycled:
                seen.add("recycling")

    world = yard.build()
    world.plugins.add(Watcher())
    world.step(yard.STEPS)
    assert seen == {"sleep", "waking", "breakage", "sweep", "bounce", "friction", "recycling"}
    assert len({type(joint) for joint in world.joints()}) == 10


def test_release_1s_recording_replays_to_its_pinned_state():
    with ep.Playtest(recorded.create(), replay=HERE / "1" / recorded.FILE) as play:
        assert play.recording.state_hash == REPLAY
