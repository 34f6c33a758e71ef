"""Lowerings of complex arithmetic."""
