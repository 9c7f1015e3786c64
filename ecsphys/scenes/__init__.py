"""Scenes for the benchmark, the quality table and the testbed."""
