"""From the LLVM dialect to native code."""
