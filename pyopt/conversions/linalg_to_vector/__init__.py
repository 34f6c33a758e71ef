"""Turns a whole Linalg op, pad or insertion into ops on vectors of its size, or of larger sizes under masks."""
