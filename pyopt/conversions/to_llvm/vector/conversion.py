"""`--convert-vector-to-llvm`: vector ops are broken down to ops on rows, and those become LLVM's."""

from __future__ import annotations

from pyopt.conversions.to_llvm.passes import lower_dialect
from pyopt.conversions.to_llvm.types import Options
from pyopt.conversions.to_llvm.vector import matrices
from pyopt.conversions.vector import contractions, masks, reshaping, transfers, unrolling
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet

_VENDOR = option(
    False, "Accepted as in mlir-opt. pyopt lacks that dialect, and leaves the choice of instructions to LLVM"
)


@declare_pass("convert-vector-to-llvm", title="ConvertVectorToLLVMPass")
def convert_vector_to_llvm(
    root: Op,
    *,
    reassociate_fp_reductions: bool = option(False, "Let float reductions run in any order"),
    force_32bit_vector_indices: bool = option(True, "Assume that the bounds of masks fit in 32 bits"),
    use_vector_alignment: bool = option(False, "Assume that each vector in memory is aligned as its type prefers"),
    vector_contract_lowering: str = option(
        "dot", "What a contraction becomes", choices=tuple(contractions.BY_STRATEGY)
    ),
    vector_transpose_lowering: str = option(
        "eltwise", "What a transpose becomes", choices=tuple(reshaping.TRANSPOSES_BY_STRATEGY)
    ),
    enable_amx: bool = _VENDOR,
    enable_arm_bf16: bool = _VENDOR,
    enable_arm_i8mm: bool = _VENDOR,
    enable_arm_neon: bool = _VENDOR,
    enable_arm_sve: bool = _VENDOR,
    enable_x86vector: bool = _VENDOR,
) -> None:
    """Lower vector ops to the LLVM dialect."""
    to_rows = PatternSet(
        masks.simplifications,
        unrolling.patterns,
        *[matrices.products] * (vector_contract_lowering == "llvmintr"),
        *[matrices.transposes] * (vector_transpose_lowering == "llvmintr"),
        contractions.BY_STRATEGY[vector_contract_lowering],
        contractions.outer_products,
        masks.unrolling,
        reshaping.shape_casts,
        reshaping.TRANSPOSES_BY_STRATEGY[vector_transpose_lowering],
        transfers.to_loads_and_stores(),
        masks.materialization(narrow=force_32bit_vector_indices),
        reshaping.strided_slices,
    )
    apply_greedily(root, to_rows)
    options = Options(
        reassociate_reductions=reassociate_fp_reductions,
        narrow_lane_numbers=force_32bit_vector_indices,
        aligned_vectors=use_vector_alignment,
    )
    lower_dialect(root, "vector", options, legal=("arith", "memref"))
