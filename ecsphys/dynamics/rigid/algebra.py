"""Vectors and matrices over a body's three degrees of freedom."""

from ecsphys.jit import Vec, inner
from ecsphys.storage.rigid import Mat3, Vec3


@inner
def vec3(linear: Vec, angular: float) -> Vec3:
    return Vec3(linear.x, linear.y, angular)


@inner
def linear_of(v: Vec3) -> Vec:
    return Vec(v.x, v.y)


@inner
def zero3() -> Vec3:
    return Vec3(0.0, 0.0, 0.0)


@inner
def dot3(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inner
def scaled(v: Vec3, factor: float) -> Vec3:
    return Vec3(v.x * factor, v.y * factor, v.z * factor)


@inner
def product(a: Vec3, b: Vec3) -> Vec3:
    """Element by element: a diagonal matrix times a vector."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@inner
def minus(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x - b.x, a.y - b.y, a.z - b.z)


@inner
def plus_scaled(a: Vec3, b: Vec3, factor: float) -> Vec3:
    return Vec3(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor)


@inner
def diagonal_matrix(v: Vec3) -> Mat3:
    return Mat3(Vec3(v.x, 0.0, 0.0), Vec3(0.0, v.y, 0.0), Vec3(0.0, 0.0, v.z))


@inner
def times(m: Mat3, v: Vec3) -> Vec3:
    return Vec3(dot3(m.x, v), dot3(m.y, v), dot3(m.z, v))


@inner
def transposed_times(m: Mat3, v: Vec3) -> Vec3:
    return plus_scaled(plus_scaled(scaled(m.x, v.x), m.y, v.y), m.z, v.z)


@inner
def plus_outer(m: Mat3, a: Vec3, b: Vec3) -> Mat3:
    """m + a b^T."""
    return Mat3(plus_scaled(m.x, b, a.x), plus_scaled(m.y, b, a.y), plus_scaled(m.z, b, a.z))


@inner
def minus_product(m: Mat3, a: Mat3, b: Mat3) -> Mat3:
    """m - a b^T."""
    return Mat3(minus(m.x, times(b, a.x)), minus(m.y, times(b, a.y)), minus(m.z, times(b, a.z)))
