"""`ecsphys testbed`: a window in which to try every feature."""

DEFAULT_SCENE = "mixed"
HEADLESS_FRAMES = 300
