"""MLIR's lowerings of vector ops, as named sets of patterns: each takes off one dimension, or one op, at a time."""
