"""Passes on the tensor dialect, and on the sizes of results."""
