"""The attributes of the llvm dialect."""
