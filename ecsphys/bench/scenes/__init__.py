"""The scenes that are timed or measured, each written once for all engines."""
