"""Tools around the compiler: checking diagnostics, programs and output."""
