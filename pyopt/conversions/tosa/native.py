"""`--lower-tosa`: all of TOSA, quant and ml_program at once, for a program that is to be run.

Nothing is folded on the way, since some of MLIR's folds, such as `x * 0` and a quantization that is undone, change
results.
"""

from __future__ import annotations

from pyopt.conversions import quant_to_arith
from pyopt.conversions.ml_program_to_func import lower_ml_program
from pyopt.conversions.quant_types import replace_with_storage
from pyopt.conversions.tosa import preparation, to_arith, to_scf, to_tensor
from pyopt.conversions.tosa.named import named_patterns
from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked
from pyopt.conversions.tosa.to_linalg import generic_patterns
from pyopt.conversions.tosa.to_ml_program import convert_variables
from pyopt.dialects import func, tosa
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.verifier import verify
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.tosa.decompose import transposed_convolutions
from pyopt.transforms.tosa.inference import refine_shapes

#: In this order, since each may leave ops for those after it.
_LOWERINGS = (
    to_scf.patterns,
    named_patterns(filters_last=True),
    generic_patterns,
    to_tensor.patterns,
    PatternSet(to_arith.scale_patterns, to_arith.constant_patterns),
)


def _tosa_ops(root: Op) -> list[Op]:
    return [op for op in root.walk() if op.dialect == "tosa"]


def _simplify(root: Op, patterns: PatternSet) -> None:
    apply_to_ops(_tosa_ops(root)[::-1], patterns, reach="new", folding=False)


def _refusal(op: Op) -> CompileError:
    error = op.error("cannot be lowered")
    if isinstance(op, tosa.Custom):
        return error.hint(f"TOSA does not define what '{op.operator_name}' computes")
    if not are_ranked(op):
        return error.hint("the rank of a tensor is unknown")
    if any(isinstance(value.op, tosa.ShapeOp) and not isinstance(value.op, tosa.ConstShape) for value in op.operands):
        return error.hint("its shape operands are not known when compiling")
    return error.hint("pyopt has no code for it with these element types, or with these sizes left open")


@declare_pass("lower-tosa", title="LowerTosa", anchor="builtin.module")
def lower_tosa(root: Op) -> None:
    """Lower TOSA, quant and ml_program to Linalg on tensors, for running."""
    convert_variables(root)
    quant_to_arith.QuantRewriter(saturates=True).convert(
        root, quant_to_arith.patterns, quant_to_arith.TARGET, folding=False
    )
    replace_with_storage(root)
    lower_ml_program(root)
    _infer_shapes(root)
    _simplify(root, PatternSet(preparation.patterns, transposed_convolutions))
    for patterns in _LOWERINGS:
        TosaRewriter(for_running=True).convert(root, patterns, ConversionTarget(), folding=False)
    remaining = _tosa_ops(root)
    if refused := next((op for op in remaining if not isinstance(op, tosa.ShapeOp)), None):
        raise _refusal(refused)
    for op in reversed(remaining):
        if not op.is_unused:
            raise _refusal(op)
        op.erase()
    # TOSA's own rules let some sizes disagree that Linalg's do not.
    verify(root)


def _infer_shapes(root: Op) -> None:
    """A shape that is computed from a size may in turn give other sizes."""
    while True:
        for function in root.find_all(func.Func):
            refine_shapes(function, is_thorough=True)
        computed = [op for op in root.find_all(tosa.ShapeOp) if not isinstance(op, tosa.ConstShape)]
        if not apply_to_ops(computed[::-1], preparation.shape_patterns, reach="given", folding=False):
            break
    verify(root)
