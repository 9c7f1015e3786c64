"""Collision detection. It knows nothing of esper or pluggy."""
