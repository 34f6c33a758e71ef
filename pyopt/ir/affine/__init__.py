"""Affine expressions and maps."""
