"""Rays, casts, overlaps and distances against a whole world."""
