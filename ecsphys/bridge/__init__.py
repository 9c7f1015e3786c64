"""Kernels that only copy between the tables and Python's arrays. No physics is decided here."""
