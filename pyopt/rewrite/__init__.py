"""Changing IR: builders, folds, patterns, and the greedy and conversion drivers."""
