"""A module for each table that `ecsphys bench` prints."""
