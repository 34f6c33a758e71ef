"""Lowers vectors of any rank, in two steps: to ops on one-dimensional rows, and those to the LLVM dialect."""
