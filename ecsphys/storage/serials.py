"""Serials number fixtures and joints in order of creation. Two must fit in a contact's key."""

import numpy as np

from ecsphys.storage.bodies import NONE
from ecsphys.storage.state import State

RENUMBER_AT = 2**30
"""A serial must stay below 2**31 to fit a key. Halfway there leaves ample room."""


def renumber(state: State) -> None:
    """Close the gaps and keep the order, so that a long run never gives a serial out twice."""
    fixtures, joints, contacts = state.fixtures.used, state.joints.used, state.contacts.used
    tables = ((fixtures, fixtures["body"] != NONE), (joints, joints["serial"] != 0))
    used = np.sort(np.concatenate([table["serial"][live] for table, live in tables]))
    for table, live in tables:
        table["serial"][live] = np.searchsorted(used, table["serial"][live]) + 1
    state.serial = len(used)
    live = contacts["key"] != 0
    older, newer = fixtures["serial"][contacts["fixtures"][live]].T
    contacts["key"][live] = (older << 32) + newer
    state.buckets.count = 0
