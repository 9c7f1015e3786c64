"""The convex hull of a cloud of points."""

from collections.abc import Iterable, Set

from ecsphys.errors import InvalidValueError
from ecsphys.geometry.outlines.regions import as_points
from ecsphys.geometry.shapes import Polygon
from ecsphys.geometry.vector import VecLike


def convex_hull(points: Iterable[VecLike]) -> Polygon:
    """The smallest convex polygon around some points, given in any order.

    >>> convex_hull([(0, 0), (2, 2), (1, 1), (0, 2), (2, 0)]).area
    4.0
    """
    import shapely

    cloud = as_points(list(points) if isinstance(points, Set) else points, "convex_hull")
    hull = shapely.MultiPoint(cloud).convex_hull
    if not isinstance(hull, shapely.Polygon):
        raise InvalidValueError(
            f"convex_hull needs 3 points that are not on one line, but its {len(cloud)} points "
            "enclose no area; use a Segment for a line."
        )
    return Polygon(hull.exterior.coords)
