"""Islands of connected bodies, and their sleeping and waking."""
