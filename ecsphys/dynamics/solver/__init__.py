"""The soft-step solver: velocities that satisfy the constraints, and the motion that follows."""
