"""Game logic that needs no display: input, events, timers, tweens and scripts."""
