"""The broadphase: which fixtures are near enough to need a contact."""
