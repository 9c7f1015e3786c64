"""Routines on one or two convex shapes."""
