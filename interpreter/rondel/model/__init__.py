"""A checked program: what the checker makes and the engine plays."""
