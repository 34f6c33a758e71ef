"""`--tosa-to-linalg-pipeline`: MLIR's way from TOSA to Linalg."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass

_PREPARATION = (
    "tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-linalg-named,"
    "canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable"
)


@declare_pass("tosa-to-linalg-pipeline", title="TosaToLinalgPipeline", anchor="builtin.module", is_plan=True)
def plan_conversion(root: Op) -> str:
    """Simplify and validate TOSA, and lower it to Linalg as far as --tosa-to-linalg goes."""
    return f"func.func({_PREPARATION}),tosa-validate,func.func(tosa-to-linalg)"
