"""Complex numbers as LLVM structs of two floats."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from pyopt.conversions.complex.careful import compute_on_parts
from pyopt.conversions.complex.numbers import RANGES, Number, quotient
from pyopt.conversions.to_llvm.passes import lower_by
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import arith, complex, llvm, math
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, ComplexType, IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.terms import Formula, Term

patterns = PatternSet()
patterns(complex.Unary, complex.Binary, complex.Comparison, complex.Powi, benefit=0)(compute_on_parts)
complete_patterns = PatternSet()
complete_patterns(complex.Abs, complex.Div, benefit=2)(compute_on_parts)

_IN_LLVM: dict[type[Op], Callable[..., Op]] = {
    arith.AddF: llvm.FAdd,
    arith.SubF: llvm.FSub,
    arith.MulF: llvm.FMul,
    arith.DivF: llvm.FDiv,
    arith.AndI: llvm.And,
    arith.OrI: llvm.Or,
    arith.Select: llvm.Select,
    math.AbsF: llvm.FAbs,
    math.CopySign: llvm.CopySign,
    math.Sqrt: llvm.Sqrt,
}


class _LLVMFormula(Formula):
    """Its terms emit the llvm dialect's ops."""

    def emit(self, op: Op) -> Term:
        operands = op.operands
        op.erase()
        if isinstance(op, arith.Constant):
            return super().emit(llvm.Constant(op.value, op.result.type))
        if isinstance(op, arith.CmpF):
            return super().emit(llvm.FCmp(op.predicate, *operands))
        flags = {"fastmath": op.fastmath} if isinstance(op, arith.FloatUnary | arith.FloatBinary) else {}
        return super().emit(_IN_LLVM[type(op)](*operands, **flags))


def _parts(formula: Formula, b: LLVMRewriter, value: Value) -> Number:
    return Number(*[formula.term(b.extract(b.converted(value), index)) for index in range(2)])


def _has_llvm_floats(value: Value, b: LLVMRewriter) -> bool:
    """A float type that LLVM lacks becomes an integer, with which there is no computing."""
    assert isinstance(value.type, ComplexType)
    return b.types[value.type.element] is value.type.element


def _arithmetic(rule: Callable[[Number, Number], Number], op: complex.Binary, b: LLVMRewriter) -> bool:
    if not _has_llvm_floats(op.lhs, b):
        return False
    formula = _LLVMFormula(b, op.fastmath)
    z, w = _parts(formula, b, op.lhs), _parts(formula, b, op.rhs)
    result = b.poison(b.types[op.result.type])
    for index, part in enumerate(rule(z, w)):
        result = b.insert_value(result, part.value, index)
    b.replace(op, result)
    return True


patterns(complex.Add)(partial(_arithmetic, lambda z, w: Number(z.re + w.re, z.im + w.im)))
patterns(complex.Sub)(partial(_arithmetic, lambda z, w: Number(z.re - w.re, z.im - w.im)))
patterns(complex.Mul)(partial(_arithmetic, lambda z, w: Number(w.re * z.re - w.im * z.im, z.im * w.re + z.re * w.im)))
patterns(complex.Div)(partial(_arithmetic, partial(quotient, complex_range="basic")))


@patterns(complex.Abs)
def magnitude(op: complex.Abs, b: LLVMRewriter) -> bool:
    if not _has_llvm_floats(op.input, b):
        return False
    formula = _LLVMFormula(b, op.fastmath)
    re, im = _parts(formula, b, op.input)
    norm = re * re + im * im
    with formula.using(NO_FLAGS):
        b.replace(op, norm.apply(math.Sqrt).value)
    return True


@patterns(complex.Constant)
def constant(op: complex.Constant, b: LLVMRewriter) -> bool:
    parts: tuple[Attribute, ...] = op.value
    if not _has_llvm_floats(op.result, b):
        floats = [part for part in parts if isinstance(part, FloatAttr)]
        parts = tuple([IntegerAttr(part.bits, IntegerType(part.type.bits)) for part in floats])
    b.replace_with(op, llvm.Constant(ArrayAttr(parts), b.types[op.result.type]))
    return True


@patterns(complex.Create)
def create(op: complex.Create, b: LLVMRewriter) -> bool:
    b.replace(op, b.struct(b.types[op.result.type], b.converted_all(op.operands)))
    return True


@patterns(complex.Re, complex.Im)
def part(op: complex.Re | complex.Im, b: LLVMRewriter) -> bool:
    b.replace(op, b.extract(b.converted(op.input), int(isinstance(op, complex.Im))))
    return True


@patterns(complex.Bitcast)
def bitcast(op: complex.Bitcast, b: LLVMRewriter) -> bool:
    """LLVM casts no struct, but it does cast a vector of the two parts."""
    value, target = b.converted(op.input), b.types[op.result.type]
    lanes = [b.constant(lane, I32) for lane in range(2)]
    if isinstance(value.type, llvm.StructType):
        pair = b.poison(VectorType((2,), value.type.fields[0]))
        for index, lane in enumerate(lanes):
            pair = b.emit(llvm.InsertElement(pair, b.extract(value, index), lane))
        value = pair
    if isinstance(target, llvm.StructType):
        pair = b.emit(llvm.Bitcast(value, VectorType((2,), target.fields[0])))
        b.replace(op, b.struct(target, [b.emit(llvm.ExtractElement(pair, lane)) for lane in lanes]))
    else:
        b.replace_with(op, llvm.Bitcast(value, target))
    return True


@declare_pass("convert-complex-to-llvm", title="ConvertComplexToLLVMPass")
def convert_complex_to_llvm(
    root: Op, *, complex_range: str = option("basic", "Whether division guards against overflow", choices=RANGES)
) -> None:
    """Lower complex numbers to LLVM structs."""
    chosen = PatternSet(patterns)
    chosen(complex.Div)(partial(_arithmetic, partial(quotient, complex_range=complex_range)))
    lower_by(root, chosen, Options())
