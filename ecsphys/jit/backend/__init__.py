"""Teaches numba the kernel dialect. Only the compile workers import this package."""
