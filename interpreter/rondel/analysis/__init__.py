"""Questions answered by playing: tests, coverage, exact odds and simulations."""
