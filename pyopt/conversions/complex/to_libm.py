"""`--convert-complex-to-libm`: functions of complex numbers become calls of the C library."""

from __future__ import annotations

from pyopt.conversions.library_calls import CallingRewriter
from pyopt.dialects import complex
from pyopt.ir.core import Op
from pyopt.ir.types import F32, F64
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

_FUNCTIONS: dict[type[Op], str] = {
    complex.Abs: "cabs",
    complex.Angle: "carg",
    complex.Conj: "conj",
    complex.Cos: "ccos",
    complex.Log: "clog",
    complex.Pow: "cpow",
    complex.Sin: "csin",
    complex.Sqrt: "csqrt",
    complex.Tan: "ctan",
    complex.Tanh: "ctanh",
}

patterns = PatternSet()


@declare_pass("convert-complex-to-libm", title="ConvertComplexToLibm", anchor="builtin.module")
def convert_complex_to_libm(root: Op) -> None:
    """Turn functions of complex numbers into calls of the C library."""
    CallingRewriter().convert(root, patterns, ConversionTarget(legal=["func"], illegal=_FUNCTIONS))


@patterns(*_FUNCTIONS)
def call_function(op: Op, b: CallingRewriter) -> bool:
    part = complex.part_type(op.operands[0].type)
    return part in (F32, F64) and b.replace_with_call(op, _FUNCTIONS[type(op)] + "f" * (part is F32))
