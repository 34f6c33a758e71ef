"""Passes on affine loops."""
