"""The narrowphase: each contact's manifold, and what it means."""
