"""Drawing. Frames are prepared as numpy arrays, and only `painter` sends them to OpenGL."""
