"""Lowers the memref dialect."""

from pyopt.conversions.to_llvm import memref_access, memref_allocation, memref_views
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet(memref_allocation.patterns, memref_access.patterns, memref_views.patterns)
#: For the ops that MLIR expands in passes of their own.
complete_patterns = PatternSet(
    memref_allocation.complete_patterns, memref_access.complete_patterns, memref_views.complete_patterns
)
