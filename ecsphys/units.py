"""Conversion to and from the engine's units: metres, kilograms, seconds and radians.

Each constant is the size of one unit in the engine's. Multiply to convert in, divide to convert
out, and combine them for other units. That works on vectors and arrays too.

>>> round(6 * FOOT, 4)
1.8288
>>> round(10 / KILOMETRE_PER_HOUR, 4)
36.0
"""

import math

__all__ = [
    "CENTIMETRE",
    "DEGREE",
    "FOOT",
    "FOOT_PER_SECOND",
    "FOOT_POUND",
    "GRAM",
    "HOUR",
    "INCH",
    "KILOMETRE",
    "KILOMETRE_PER_HOUR",
    "MILE",
    "MILE_PER_HOUR",
    "MILLIMETRE",
    "MINUTE",
    "POUND",
    "POUND_FORCE",
    "RPM",
    "SLUG",
    "STANDARD_GRAVITY",
    "TONNE",
    "TURN",
    "YARD",
]

MILLIMETRE = 0.001
CENTIMETRE = 0.01
KILOMETRE = 1000.0
INCH = 0.0254
FOOT = 0.3048
YARD = 0.9144
MILE = 1609.344

MINUTE = 60.0
HOUR = 3600.0

DEGREE = math.pi / 180
TURN = math.tau

FOOT_PER_SECOND = FOOT
KILOMETRE_PER_HOUR = KILOMETRE / HOUR
MILE_PER_HOUR = MILE / HOUR
RPM = TURN / MINUTE
STANDARD_GRAVITY = 9.80665

GRAM = 0.001
TONNE = 1000.0
POUND = 0.45359237
POUND_FORCE = POUND * STANDARD_GRAVITY
SLUG = POUND_FORCE / FOOT
FOOT_POUND = FOOT * POUND_FORCE
