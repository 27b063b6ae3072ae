"""What every other part stands on: sources, diagnostics, limits and suggestions."""
