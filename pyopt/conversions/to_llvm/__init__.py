"""Lowering to the llvm dialect. The module named after a dialect has its `patterns`."""
