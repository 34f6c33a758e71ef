"""Bounds on input, beyond which pyopt refuses with an error rather than hang or crash."""

import sys

#: How deeply regions, types, attributes and affine expressions may nest.
MAX_NESTING = 1000

# Reading one level of a custom op takes about a dozen Python frames.
_FRAMES_PER_LEVEL = 40


def allow_deep_nesting() -> None:
    """Raise Python's recursion limit to what `MAX_NESTING` needs."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * MAX_NESTING))
