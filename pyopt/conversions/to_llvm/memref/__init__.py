"""Lowers the memref dialect."""

from pyopt.conversions.to_llvm.memref import access, allocation, views
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet(allocation.patterns, access.patterns, views.patterns)
#: For the ops that MLIR expands in passes of their own.
complete_patterns = PatternSet(allocation.complete_patterns, access.complete_patterns, views.complete_patterns)
