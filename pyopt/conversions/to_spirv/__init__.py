"""Linalg kernels to SPIR-V: `matching` decides, `kernel` writes the loops, and `patterns` lowers their ops."""
