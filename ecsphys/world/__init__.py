"""The world: its schedule, its queries and its saves."""
