"""From parallel loops to the omp dialect, and from there to LLVM or back."""
