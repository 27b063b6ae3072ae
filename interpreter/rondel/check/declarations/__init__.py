"""Checks what stands at the top level of a file."""
