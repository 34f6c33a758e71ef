"""Random TOSA graphs, each with the results that the specification gives it."""
