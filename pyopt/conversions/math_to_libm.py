"""`--convert-math-to-libm`: math ops become calls of the C library."""

from __future__ import annotations

from pyopt.conversions.library_calls import CallingRewriter, unroll_vector
from pyopt.dialects import arith, math
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Op
from pyopt.ir.types import BF16, F16, F32, F64, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

_FUNCTIONS: dict[type[Op], str] = {
    op_class: op_class.name.removeprefix("math.")
    for op_class in (
        *(math.Acos, math.Acosh, math.Asin, math.Asinh, math.Atan, math.Atan2, math.Atanh, math.Cbrt, math.Ceil),
        *(math.Cos, math.Cosh, math.Erf, math.Erfc, math.Exp, math.Exp2, math.ExpM1, math.Floor, math.Fma, math.Log),
        *(math.Log10, math.Log1p, math.Log2, math.Round, math.RoundEven, math.Rsqrt, math.Sin, math.Sinh, math.Sqrt),
        *(math.Tan, math.Tanh, math.Trunc),
    )
} | {math.AbsF: "fabs", math.PowF: "pow"}

patterns = PatternSet()
patterns(*_FUNCTIONS)(unroll_vector)


@declare_pass("convert-math-to-libm", title="ConvertMathToLibmPass", anchor="builtin.module")
def convert_math_to_libm(root: Op) -> None:
    """Turn math ops into calls of the C library."""
    target = ConversionTarget(legal=["arith", "builtin", "func", "vector"], illegal=["math"])
    CallingRewriter().convert(root, patterns, target)


def libm_name(op: Op, element: Type) -> str | None:
    """The C library's function for `op` on `element`s."""
    return _FUNCTIONS[type(op)] + "f" * (element is F32) if element in (F32, F64) else None


@patterns(*_FUNCTIONS)
def compute_in_f32(op: Op, b: CallingRewriter) -> bool:
    if (type := op.results[0].type) not in (F16, BF16):
        return False
    operands = [b.emit(arith.ExtF(operand, F32)) for operand in b.converted_all(op.operands)]
    b.replace_with(op, arith.TruncF(b.emit(op.create(operands, [F32])), type))
    return True


@patterns(*_FUNCTIONS)
def call_function(op: Op, b: CallingRewriter) -> bool:
    name = libm_name(op, op.results[0].type)
    return name is not None and b.replace_with_call(op, name, {"llvm.readnone": UNIT})
