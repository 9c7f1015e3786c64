"""The public operations, each as a job of any size, for `ecsphys bench --growth`."""
