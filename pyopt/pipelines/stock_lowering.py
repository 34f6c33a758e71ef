"""`--test-lower-to-llvm`: the fixed list of passes by which MLIR's own tests reach the llvm dialect."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option


@declare_pass("test-lower-to-llvm", title="TestLowerToLLVM", anchor="builtin.module", is_plan=True)
def plan_stock_lowering(
    root: Op, *, reassociate_fp_reductions: bool = option(False, "Let vector reductions of floats go in any order")
) -> str:
    """Lower linalg, vector, scf and all below them by MLIR's own list of passes."""
    return ",".join(
        [
            "func.func(convert-vector-to-scf),func.func(convert-linalg-to-loops),lower-affine,convert-scf-to-cf",
            "canonicalize,cse",
            "convert-vector-to-llvm" + "{reassociate-fp-reductions}" * reassociate_fp_reductions,
            "func.func(convert-math-to-llvm),expand-strided-metadata,lower-affine,finalize-memref-to-llvm",
            "convert-func-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm",
            "reconcile-unrealized-casts",
        ]
    )
