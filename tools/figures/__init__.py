"""Draws the docs' figures: run `python -m tools.figures` at the root of the repository.

Each outline, pose and event in them comes from the engine, through its public API, so draw them
again after a change to what they show.
"""
