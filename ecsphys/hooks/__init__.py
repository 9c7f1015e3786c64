"""Listeners and plugins: the hooks, the events that they carry, and the choice of algorithms."""
