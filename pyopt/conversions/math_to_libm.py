"""`--convert-math-to-libm`: math ops become calls of the C library."""

from __future__ import annotations

from itertools import product

from pyopt.dialects import arith, func, math
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Op, Region, types_of
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.ir.types import BF16, F16, F32, F64, FunctionType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, TypeConverter

_MAX_UNROLLED_ELEMENTS = 1 << 12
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


class _Rewriter(ConversionRewriter[TypeConverter]):
    def __init__(self) -> None:
        super().__init__(TypeConverter())
        self.symbols = SymbolTables()


@declare_pass("convert-math-to-libm", title="ConvertMathToLibmPass", anchor="builtin.module")
def convert_math_to_libm(root: Op) -> None:
    """Turn math ops into calls of the C library."""
    target = ConversionTarget(legal=["arith", "builtin", "func", "vector"], illegal=["math"])
    _Rewriter().convert(root, patterns, target)


def libm_name(op: Op, element: Type) -> str | None:
    """The C library's function for `op` on `element`s."""
    return _FUNCTIONS[type(op)] + "f" * (element is F32) if element in (F32, F64) else None


@patterns(*_FUNCTIONS)
def unroll_vector(op: Op, b: _Rewriter) -> bool:
    type = op.results[0].type
    if not isinstance(type, VectorType) or type.is_scalable:
        return False
    if type.element_count > _MAX_UNROLLED_ELEMENTS:
        error = op.error(f"cannot become a call for each element of '{type}': the limit is {_MAX_UNROLLED_ELEMENTS}")
        raise error.hint("loop over the data in smaller tiles")
    from pyopt.dialects import vector

    result, operands = b.emit(arith.Constant.of(0, type)), b.converted_all(op.operands)
    for position in product(*map(range, type.shape)):
        elements = [b.emit(vector.Extract.build(operand, position)) for operand in operands]
        result = b.emit(vector.Insert.build(b.emit(op.create(elements, [type.element])), result, position))
    b.replace(op, result)
    return True


@patterns(*_FUNCTIONS)
def compute_in_f32(op: Op, b: _Rewriter) -> bool:
    if (type := op.results[0].type) not in (F16, BF16):
        return False
    operands = [b.emit(arith.ExtF(operand, F32)) for operand in b.converted_all(op.operands)]
    b.replace_with(op, arith.TruncF(b.emit(op.create(operands, [F32])), type))
    return True


@patterns(*_FUNCTIONS)
def call_function(op: Op, b: _Rewriter) -> bool:
    name, module = libm_name(op, op.results[0].type), nearest_symbol_table(op)
    if name is None or module is None:
        return False
    type = FunctionType(types_of(op.operands), types_of(op.results))
    if name not in b.symbols.symbols_in(module):
        with b.at_start(module.regions[0].entry):
            declaration = func.Func(name, type, Region(), "private").with_attributes({"llvm.readnone": UNIT})
            b.symbols.insert(module, b.insert(declaration))
    b.replace_with(op, func.Call(name, b.converted_all(op.operands), type.results))
    return True
