"""The components that the engine and the renderer understand."""
