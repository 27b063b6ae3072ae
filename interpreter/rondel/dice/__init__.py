"""Dice and cards: notation, thrown pools and exact odds. Knows nothing of the parser or the engine."""
