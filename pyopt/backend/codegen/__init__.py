"""From the LLVM dialect to machine code: the target, the work that LLVM does, and the process that it does it in."""
