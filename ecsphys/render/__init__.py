"""Drawing. Only `painter` and `context` touch OpenGL; the rest prepares numpy arrays."""
