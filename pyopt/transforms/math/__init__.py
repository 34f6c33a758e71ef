"""Passes on the math dialect."""
