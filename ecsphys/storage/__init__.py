"""The tables that hold a world. Kernels and components share them; none of it is public."""
