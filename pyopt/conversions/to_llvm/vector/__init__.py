"""Vectors in the LLVM dialect: a row is an LLVM vector, and outer dimensions are arrays."""

from __future__ import annotations

from pyopt.conversions.to_llvm.vector import elements, memory, printing, reductions
from pyopt.conversions.vector.contracting import contractions
from pyopt.conversions.vector.rearranging import rearrangements
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet(elements.patterns, memory.patterns, printing.patterns, reductions.patterns)
complete_patterns = PatternSet(rearrangements, contractions)
