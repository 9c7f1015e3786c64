"""Snapshots, copies and files.

A `Snapshot` rewinds the world that it came from, in place. An `Image` builds a new world: pickle
and deepcopy carry it as it is, and a file carries it as JSON and named columns.
"""
