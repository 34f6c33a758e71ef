"""`--tosa-to-linalg-named` and `--tosa-to-linalg`."""

from __future__ import annotations

from pyopt.conversions.tosa import elementwise, reductions, rescale, sampling
from pyopt.conversions.tosa.named import named_patterns
from pyopt.conversions.tosa.rewriter import TosaRewriter
from pyopt.dialects import tosa
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

generic_patterns = PatternSet(elementwise.patterns, reductions.patterns, rescale.patterns, sampling.patterns)

_FOR_OTHER_PASSES = (
    tosa.ApplyScale, tosa.ControlFlow, tosa.Yield, tosa.Const, tosa.ConstShape, tosa.Concat, tosa.Slice, tosa.Reshape,
    tosa.Pad, tosa.Scatter, tosa.Variable, tosa.VariableAccess,
)  # fmt: skip


@declare_pass("tosa-to-linalg-named", title="TosaToLinalgNamed")
def convert_to_named(
    root: Op, *, prefer_conv2d_kernel_layout_hwcf: bool = option(False, "Transpose weights so that filters come last")
) -> None:
    """Lower TOSA's convolutions, pooling, matmul and transpose to Linalg's named ops."""
    target = ConversionTarget(legal=[Op], illegal=[tosa.Windowed, tosa.MatMul, tosa.Transpose], full=True)
    TosaRewriter().convert(root, named_patterns(filters_last=prefer_conv2d_kernel_layout_hwcf), target)


@declare_pass("tosa-to-linalg", title="TosaToLinalg")
def convert_to_generic(
    root: Op,
    *,
    aggressive_reduce_constant: bool = option(False, "No effect, as in MLIR"),
    disable_tosa_decompositions: bool = option(False, "No effect, as in MLIR"),
) -> None:
    """Lower TOSA's elementwise ops, reductions and resampling to Linalg's loop nests."""
    target = ConversionTarget(legal=[Op, *_FOR_OTHER_PASSES], illegal=["tosa"], full=True)
    TosaRewriter().convert(root, generic_patterns, target)
