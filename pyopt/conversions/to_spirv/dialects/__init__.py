"""MLIR's `--convert-*-to-spirv`: a file of patterns for each dialect, and the passes that combine them."""
