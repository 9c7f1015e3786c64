"""Hulls, decomposition, simplification and tracing. shapely is imported at first use."""
