"""Vectors in the LLVM dialect: a row is an LLVM vector, and outer dimensions are arrays."""

from __future__ import annotations

from pyopt.conversions.to_llvm.vector import elements, memory, printing, reductions, rows
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet(elements.patterns, memory.patterns, printing.patterns, reductions.patterns)
complete_patterns = PatternSet(rows.patterns, reductions.unmasking)
