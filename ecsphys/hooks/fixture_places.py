"""Fixture rows as game code knows them: by their place in their collider."""

import numpy as np
from numpy.typing import NDArray

from ecsphys.components.collider import Collider
from ecsphys.storage.bodies import NONE
from ecsphys.storage.store import Store


def fixture_places(store: Store, rows: NDArray[np.integer]) -> NDArray[np.int64]:
    """Each row's index in `Collider.fixtures`, or -1 if it has left that."""
    fixtures, bodies = store.state.fixtures.array, store.state.bodies.array
    body_rows = fixtures["body"][rows]
    alone = (fixtures["next"][rows] == NONE) & (bodies["first_fixture"][body_rows] == rows)
    places = np.where(body_rows == NONE, -1, 0)
    if (shared := ~alone & (body_rows != NONE)).any():
        owners, back = np.unique(fixtures["owner"][rows[shared]], return_inverse=True)
        known: dict[int, int] = {}
        found = []
        for fixture, entity in map(store.fixtures.owners.__getitem__, owners.tolist()):
            if id(fixture) not in known and (collider := entity.get(Collider)) is not None:
                known.update((id(each), place) for place, each in enumerate(collider.fixtures))
            found.append(known.get(id(fixture), -1))
        places[shared] = np.array(found)[back]
    return places
