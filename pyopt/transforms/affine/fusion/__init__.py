"""Fuses affine loop nests, by computing in one the slice of another that it needs."""
