"""A body's mass, centre of mass, inertia and extents, from its fixtures and its options.

A fixture's geometry has an area, a centroid, and an inertia about that centroid at density 1. The
parallel axis theorem moves each inertia by `arm`, to the centroid of the whole:

    mass     = sum of density area
    centroid = sum of density area geometry.centroid, over mass
    inertia  = sum of density (geometry.inertia + area |arm|^2)

A mass given in the options scales the inertia with it. A given centre of mass leaves the inertia
alone. The solver sees only the inverses, which are 0 for any motion that a body is not free in.
"""

from ecsphys.collision.lookahead import note_mass
from ecsphys.geometry.packed import ARC, Geometry
from ecsphys.jit import Vec, clamp, dot, inner, length, rotate, sqrt
from ecsphys.storage.bodies import DYNAMIC, NONE, Body
from ecsphys.storage.state import State, geometry_of

# The range of a mass or an inertia. Inverses are float32, and are multiplied by squared lengths.
LIGHTEST = 1e-18
HEAVIEST = 1e24

WEIGHTLESS_INERTIA = 0.25
"""Over mass * max_extent^2, if the fixtures weigh nothing: as if the mass lay halfway out."""

NO_EXTENT = 1e9
"""The least extent of a body with no fixtures, so that it is never fast."""


@inner
def _core_extent(geometry: Geometry, center: Vec) -> float:
    """From a point to the farthest point of a shape's core, which leaves out its radius."""
    if geometry.kind == ARC:
        return length(geometry.centroid - center) + geometry.max_extent
    farthest = 0.0
    for index in range(geometry.count):
        arm = geometry.vertices[index].point - center
        farthest = max(farthest, dot(arm, arm))
    return sqrt(farthest)


@inner
def _inverse(value: float, free: bool) -> float:
    """The inverse of a mass or an inertia, or 0 if the body is not `free` to move that way."""
    return 1.0 / clamp(value, LIGHTEST, HEAVIEST) if free and value > 0.0 else 0.0


@inner
def update_mass(s: State, body: Body) -> None:
    """The origin stays put. A body whose fixtures weigh nothing has a mass of 1 kg."""
    options = body.options
    mass, moment = 0.0, Vec(0.0, 0.0)
    row = body.first_fixture
    while row != NONE:
        fixture = s.fixtures[row]
        geometry = geometry_of(s, fixture)
        mass += fixture.material.density * geometry.area
        moment += geometry.centroid * (fixture.material.density * geometry.area)
        row = fixture.next
    is_dynamic = options.kind == DYNAMIC
    # Other bodies turn about their origin, which is where their users put the pivot.
    centroid = moment / mass if mass > 0.0 and is_dynamic else Vec(0.0, 0.0)
    center = options.center_of_mass if options.has_center_of_mass else centroid

    inertia, max_extent, min_extent = 0.0, 0.0, NO_EXTENT
    row = body.first_fixture
    while row != NONE:
        fixture = s.fixtures[row]
        geometry = geometry_of(s, fixture)
        arm = geometry.centroid - centroid
        inertia += fixture.material.density * (geometry.inertia + geometry.area * dot(arm, arm))
        fixture.max_extent = _core_extent(geometry, center)
        max_extent = max(max_extent, fixture.max_extent + geometry.radius)
        min_extent = min(min_extent, geometry.min_extent)
        row = fixture.next
    body.mass = options.mass if options.mass > 0.0 else mass if mass > 0.0 else 1.0
    if mass > 0.0:
        inertia = inertia * body.mass / mass
    else:
        inertia = WEIGHTLESS_INERTIA * body.mass * max_extent * max_extent
    body.inertia = options.inertia if options.inertia > 0.0 else inertia
    body.inverse_mass = _inverse(body.mass, is_dynamic and not options.fixed_translation)
    body.inverse_inertia = _inverse(body.inertia, is_dynamic and not options.fixed_rotation)
    body.max_extent, body.min_extent = max_extent, max(min_extent, s.settings.slop)
    note_mass(s, body)

    moved = rotate(body.rotation, center - body.local_center)
    body.previous_center += moved
    body.local_center = center
    body.center = body.position + rotate(body.rotation, center)
