"""Vector helpers for kernels. All but the trigonometry work on lanes too."""

from ecsphys.jit.functions import inner
from ecsphys.jit.primitives import select, sqrt
from ecsphys.jit.rows import Vec, Wide

PI = 3.141592653589793
TAU = 2.0 * PI
# A quarter turn in two parts, so that whole multiples of the first are exact.
QUARTER_HIGH = 1.5707963267341256
QUARTER_LOW = 6.077100506506192e-11
# Adding this to a float32 leaves no bits for a fraction.
_ROUNDER = 1.5 * 2.0**23


@inner
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y


@inner
def cross(a: Vec, b: Vec) -> float:
    return a.x * b.y - a.y * b.x


@inner
def left(v: Vec) -> Vec:
    """A quarter turn anticlockwise; `spin * left(arm)` is the velocity that a spin gives."""
    return Vec(-v.y, v.x)


@inner
def right(v: Vec) -> Vec:
    return Vec(v.y, -v.x)


@inner
def length(v: Vec) -> float:
    return sqrt(dot(v, v))


@inner
def normalized(v: Vec) -> Vec:
    """The unit vector along `v`; zero stays zero."""
    size = length(v)
    return v * select(size > 0.0, 1.0 / size, 0.0)


@inner
def round_lanes(value: Wide) -> Wide:
    """The nearest whole numbers. For float32 lanes only."""
    return (value + _ROUNDER) - _ROUNDER


@inner
def lerp(a: Vec, b: Vec, fraction: float) -> Vec:
    return a + (b - a) * fraction


@inner
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inner
def rotate(rotation: Vec, v: Vec) -> Vec:
    """Turn a vector, or compose two rotations."""
    return Vec(rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y)


@inner
def unrotate(rotation: Vec, v: Vec) -> Vec:
    return Vec(rotation.x * v.x + rotation.y * v.y, rotation.x * v.y - rotation.y * v.x)


@inner
def rotation_of(angle: float) -> Vec:
    """The cosine and sine, by Taylor series about the nearest quarter turn."""
    quarters = int(angle * (2.0 / PI) + select(angle < 0.0, -0.5, 0.5))
    x = (angle - quarters * QUARTER_HIGH) - quarters * QUARTER_LOW
    u = x * x
    u2 = u * u
    # Paired terms keep the chain of dependent operations short.
    sin_tail = (1 / 362880 - u * (1 / 39916800)) + u2 * (1 / 6227020800 - u * (1 / 1307674368000))
    cos_tail = (1 / 40320 - u * (1 / 3628800)) + u2 * (1 / 479001600 - u * (1 / 87178291200))
    sin = x * ((1.0 - u * (1 / 6)) + u2 * (1 / 120 - u * (1 / 5040)) + u2 * u2 * sin_tail)
    cos = (1.0 - u * 0.5) + u2 * (1 / 24 - u * (1 / 720)) + u2 * u2 * cos_tail
    turned = select((quarters & 1) != 0, Vec(-sin, cos), Vec(cos, sin))
    return select((quarters & 2) != 0, -turned, turned)


@inner
def arctangent(v: Vec) -> float:
    """The angle of a vector, from -pi to pi."""
    if v.x == 0.0 and v.y == 0.0:
        return 0.0
    angle = select(v.x >= 0.0, 0.0, select(v.y >= 0.0, PI, -PI))
    unit = normalized(v)
    # Adding the sine of what is left cubes the error each time.
    for _ in range(5):
        angle += cross(rotation_of(angle), unit)
    return angle
