"""Text to syntax tree. Knows nothing of what names mean."""
