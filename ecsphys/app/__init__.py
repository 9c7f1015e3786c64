"""The game loop and what surrounds it: scenes, assets, sound and the window."""
