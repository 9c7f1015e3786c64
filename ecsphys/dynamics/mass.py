"""A body's mass and extents, from its fixtures and its options."""

from ecsphys.geometry.packed import ARC, Geometry
from ecsphys.jit import Vec, clamp, dot, inner, length, rotate, sqrt
from ecsphys.storage.bodies import DYNAMIC, NONE, Body
from ecsphys.storage.state import State, geometry_of

# Inverses are float32, and are multiplied by squared lengths.
LIGHTEST = 1e-18
HEAVIEST = 1e24


@inner
def _core_reach(geometry: Geometry, center: Vec) -> float:
    if geometry.kind == ARC:
        return length(geometry.centroid - center) + geometry.max_extent
    farthest = 0.0
    for index in range(geometry.count):
        arm = geometry.vertices[index].point - center
        farthest = max(farthest, dot(arm, arm))
    return sqrt(farthest)


@inner
def _inverse(value: float, free: bool) -> float:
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
    natural = moment / mass if mass > 0.0 and is_dynamic else Vec(0.0, 0.0)
    center = options.center_of_mass if options.has_center_of_mass else natural

    inertia, reach, thickness = 0.0, 0.0, 1e9
    row = body.first_fixture
    while row != NONE:
        fixture = s.fixtures[row]
        geometry = geometry_of(s, fixture)
        arm = geometry.centroid - natural
        inertia += fixture.material.density * (geometry.inertia + geometry.area * dot(arm, arm))
        fixture.max_extent = _core_reach(geometry, center)
        reach = max(reach, fixture.max_extent + geometry.radius)
        thickness = min(thickness, geometry.min_extent)
        row = fixture.next
    body.mass = options.mass if options.mass > 0.0 else mass if mass > 0.0 else 1.0
    inertia = inertia * body.mass / mass if mass > 0.0 else 0.25 * body.mass * reach * reach
    body.inertia = options.inertia if options.inertia > 0.0 else inertia
    body.inverse_mass = _inverse(body.mass, is_dynamic and not options.fixed_translation)
    body.inverse_inertia = _inverse(body.inertia, is_dynamic and not options.fixed_rotation)
    body.max_extent, body.min_extent = reach, max(thickness, s.settings.slop)

    moved = rotate(body.rotation, center - body.local_center)
    body.previous_center += moved
    body.local_center = center
    body.center = body.position + rotate(body.rotation, center)
