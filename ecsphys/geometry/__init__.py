"""Vectors, shapes, mass and outlines."""
