"""Joints, eight at a time: the parts that they share, and the geometry of each kind."""
