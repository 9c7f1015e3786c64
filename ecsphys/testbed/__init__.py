"""`ecsphys testbed`: a window in which to try every feature."""
