"""The balance lab: simulations, and comparisons over sweeps of inputs."""
