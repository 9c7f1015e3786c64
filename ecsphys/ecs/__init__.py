"""Entities, and the esper tables that hold their components."""
