"""Reading and writing MLIR text."""
