"""The ops that become calls of LLVM's intrinsics."""
