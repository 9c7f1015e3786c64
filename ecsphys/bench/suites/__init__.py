"""A module for each report that `ecsphys bench` prints. Its `run` measures and prints."""
