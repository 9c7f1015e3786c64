"""ecsphys and its peers behind one interface."""
