"""The pass, which picks the patterns."""

from __future__ import annotations

from pyopt.conversions.vector.permutations import permutations
from pyopt.conversions.vector.to_scf import elements, printing
from pyopt.conversions.vector.to_scf.parts import ByLoops, ByUnrolling
from pyopt.dialects import vector
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet


@declare_pass("convert-vector-to-scf", title="ConvertVectorToSCF")
def convert_vector_to_scf(
    root: Op,
    *,
    full_unroll: bool = option(False, "Make a transfer for each part, not a loop over a buffer"),
    target_rank: int = option(1, "The rank of the transfers that stay", minimum=0),
    lower_tensors: bool = option(False, "Also lower transfers on tensors"),
    lower_scalable: bool = option(False, "Make a loop of the write of a transposed scalable vector"),
) -> None:
    """Lower vector transfers to loops of transfers of rows, and vector printing to loops."""
    apply_greedily(root, permutations)
    apply_greedily(root, loop_patterns(full_unroll, target_rank, lower_tensors, lower_scalable), max_iterations=-1)


def loop_patterns(
    full_unroll: bool, target_rank: int, lower_tensors: bool = False, lower_scalable: bool = False
) -> PatternSet:
    patterns = PatternSet(printing.patterns)
    strategy = (ByUnrolling if full_unroll else ByLoops)(target_rank, lower_tensors)
    patterns(vector.TransferRead, vector.TransferWrite)(strategy.lower)
    if lower_scalable:
        patterns(vector.TransferWrite)(lambda op, b: elements.write_transposed(op, b, lower_tensors))
    if target_rank == 1:
        patterns(vector.TransferRead, vector.TransferWrite)(elements.strided_row)
    return patterns
