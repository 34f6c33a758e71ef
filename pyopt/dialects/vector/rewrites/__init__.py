"""The folds and canonicalization patterns of the vector dialect."""
