"""Motion: the solver, islands and sleep. It knows nothing of esper or pluggy."""
