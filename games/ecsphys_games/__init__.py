"""The games that come with ecsphys. They use only its public API."""
