"""Passes that prepare the llvm dialect for export."""
