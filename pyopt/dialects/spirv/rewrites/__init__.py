"""Folds, canonicalization patterns and inlining."""
