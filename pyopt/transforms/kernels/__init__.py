"""Passes that make Linalg ops fast on a processor. They go by an op's indexing maps, not its name."""
