"""Conversions to the emitc dialect, and the passes that work on it."""
