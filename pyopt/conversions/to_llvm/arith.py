"""Lowers the arith dialect."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.conversions.to_llvm import narrow_floats
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import arith, llvm
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import I1, INDEX, FloatType, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.expand import rounded_divisions

patterns = PatternSet(rounded_divisions)
complete_patterns = PatternSet(narrow_floats.patterns)

_COUNTERPARTS: Mapping[type[Op], type[Op]] = {
    arith.AddI: llvm.Add,
    arith.SubI: llvm.Sub,
    arith.MulI: llvm.Mul,
    arith.DivSI: llvm.SDiv,
    arith.DivUI: llvm.UDiv,
    arith.RemSI: llvm.SRem,
    arith.RemUI: llvm.URem,
    arith.AndI: llvm.And,
    arith.OrI: llvm.Or,
    arith.XorI: llvm.Xor,
    arith.ShLI: llvm.Shl,
    arith.ShRSI: llvm.AShr,
    arith.ShRUI: llvm.LShr,
    arith.MaxSI: llvm.SMax,
    arith.MaxUI: llvm.UMax,
    arith.MinSI: llvm.SMin,
    arith.MinUI: llvm.UMin,
    arith.AddF: llvm.FAdd,
    arith.SubF: llvm.FSub,
    arith.MulF: llvm.FMul,
    arith.DivF: llvm.FDiv,
    arith.RemF: llvm.FRem,
    arith.NegF: llvm.FNeg,
    arith.MaximumF: llvm.Maximum,
    arith.MinimumF: llvm.Minimum,
    arith.MaxNumF: llvm.MaxNum,
    arith.MinNumF: llvm.MinNum,
    arith.ExtSI: llvm.SExt,
    arith.ExtUI: llvm.ZExt,
    arith.TruncI: llvm.Trunc,
    arith.ExtF: llvm.FPExt,
    arith.TruncF: llvm.FPTrunc,
    arith.SIToFP: llvm.SIToFP,
    arith.UIToFP: llvm.UIToFP,
    arith.FPToSI: llvm.FPToSI,
    arith.FPToUI: llvm.FPToUI,
}
_ROUNDING_MODES = {
    "to_nearest_even": "tonearest",
    "downward": "downward",
    "upward": "upward",
    "toward_zero": "towardzero",
    "to_nearest_away": "tonearestaway",
}


def has_only_llvm_floats(op: Op) -> bool:
    """The narrow floats are stored as integers, on which LLVM cannot do their arithmetic."""
    scalars = [value.type.scalar for value in (*op.operands, *op.results)]
    return all(llvm.is_float(type) for type in scalars if isinstance(type, FloatType))


def carried_attributes(op: Op, counterpart: type[Op]) -> dict[str, Attribute]:
    """The flags and attributes of `op`, as `counterpart` holds them."""
    carried = {**op.properties, **op.attributes}
    if issubclass(counterpart, llvm.HasFastMath) and isinstance(flags := carried.get("fastmath"), arith.FastMathAttr):
        del carried["fastmath"]
        carried["fastmathFlags"] = llvm.FastMathAttr(flags.value)
    if isinstance(flags := carried.get("overflowFlags"), arith.OverflowAttr):
        carried["overflowFlags"] = llvm.OVERFLOW.encode(flags.value)
    return carried


def lower_one_to_one(op: Op, counterpart: type[Op], b: LLVMRewriter) -> bool:
    attributes = carried_attributes(op, counterpart)
    return b.replace_by_rows(
        op, lambda type, operands: b.emit(counterpart.create(operands, [type]).with_attributes(attributes))
    )


@patterns(arith.TruncF)
def truncate_with_rounding(op: arith.TruncF, b: LLVMRewriter) -> bool:
    if op.rounding is None or not has_only_llvm_floats(op):
        return False
    mode = _ROUNDING_MODES[op.rounding]
    return b.replace_by_rows(
        op, lambda type, operands: b.emit(llvm.ConstrainedFPTrunc(operands[0], type, "ignore", mode))
    )


@complete_patterns(arith.TruncF)
def truncate_to_nearest_and_correct(op: arith.TruncF, b: LLVMRewriter) -> bool:
    """The nearest value or its neighbour. LLVM's intrinsic only assumes a rounding mode, and does not set it."""
    narrow = op.result.type.scalar
    assert isinstance(narrow, FloatType)
    # The bits of any other float count its magnitudes in order.
    if op.rounding is None or not has_only_llvm_floats(op) or narrow.name == "f80":
        return False

    def build(type: Type, operands: list[Value]) -> Value:
        (exact,), integer = operands, type.with_element(IntegerType(narrow.bits))
        nearest = b.emit(llvm.FPTrunc(exact, type))
        if op.rounding == "to_nearest_even":
            return nearest
        bits = b.emit(llvm.Bitcast(nearest, integer))
        inner, outer = (b.emit(llvm.Bitcast(b.add(bits, b.constant(step, integer)), type)) for step in (-1, 1))
        wanted, found = b.emit(llvm.FAbs(exact)), magnitude(nearest, exact.type)
        if op.rounding == "to_nearest_away":
            above, below = b.emit(llvm.FSub(magnitude(outer, exact.type), wanted)), b.emit(llvm.FSub(wanted, found))
            return b.select(b.emit(llvm.FCmp("oeq", above, below)), outer, nearest)
        inwards = b.select(b.emit(llvm.FCmp("ogt", found, wanted)), inner, nearest)
        if op.rounding == "toward_zero":
            return inwards
        outwards = b.select(b.emit(llvm.FCmp("olt", found, wanted)), outer, nearest)
        grows = b.icmp("sge" if op.rounding == "upward" else "slt", bits, b.constant(0, integer))
        return b.select(grows, outwards, inwards)

    def magnitude(value: Value, wide: Type) -> Value:
        return b.emit(llvm.FAbs(b.emit(llvm.FPExt(value, wide))))

    return b.replace_by_rows(op, build)


@patterns(*_COUNTERPARTS)
def one_to_one(op: Op, b: LLVMRewriter) -> bool:
    return has_only_llvm_floats(op) and lower_one_to_one(op, _COUNTERPARTS[type(op)], b)


@patterns(arith.Select)
def select(op: arith.Select, b: LLVMRewriter) -> bool:
    return lower_one_to_one(op, llvm.Select, b)


@patterns(arith.Bitcast)
def bitcast(op: arith.Bitcast, b: LLVMRewriter) -> bool:
    if b.types.convert(op.result.type) is not b.converted(op.input).type:
        return lower_one_to_one(op, llvm.Bitcast, b)
    b.replace(op, b.converted(op.input))
    return True


@patterns(arith.Constant)
def constant(op: arith.Constant, b: LLVMRewriter) -> bool:
    if (type := b.types.convert(op.result.type)) is None or isinstance(op.result.type, MemRefType):
        return False
    value = op.value
    if isinstance(value, DenseElementsAttr) and value.type.element is INDEX and b.options.complete:
        value = DenseElementsAttr.of_numbers(value.type.with_element(b.types.index), value.stored_numbers)
    b.replace_with(op, llvm.Constant(value, type).with_attributes(op.attributes))
    return True


@patterns(arith.IndexConversion)
def index_cast(op: arith.IndexConversion, b: LLVMRewriter) -> bool:
    if b.types[op.input.type.scalar] is b.types[op.result.type.scalar]:
        b.replace(op, b.converted(op.input))
        return True
    signed = isinstance(op, arith.IndexCast)
    # A buffer cannot be viewed as one of wider or narrower elements.
    is_buffer = isinstance(op.input.type, MemRefType)
    return not is_buffer and b.replace_by_rows(op, lambda type, operands: b.resize(operands[0], type, signed=signed))


@patterns(arith.CmpI)
def compare_integers(op: arith.CmpI, b: LLVMRewriter) -> bool:
    return b.replace_by_rows(op, lambda type, operands: b.icmp(op.predicate, *operands))


@patterns(arith.CmpF)
def compare_floats(op: arith.CmpF, b: LLVMRewriter) -> bool:
    predicate = f"_{op.predicate}" if op.predicate in ("true", "false") else op.predicate

    def compare(type: Type, operands: list[Value]) -> Value:
        return b.emit(llvm.FCmp(predicate, operands[0], operands[1], fastmath=op.fastmath))

    return has_only_llvm_floats(op) and b.replace_by_rows(op, compare)


@patterns(arith.AddUIExtended)
def add_with_carry(op: arith.AddUIExtended, b: LLVMRewriter) -> bool:
    def add(lhs: Value, rhs: Value) -> list[Value]:
        both = b.emit(llvm.UAddWithOverflow(lhs, rhs, llvm.StructType((lhs.type, lhs.type.with_element(I1)))))
        return [b.extract(both, 0), b.extract(both, 1)]

    return b.replace_all_by_rows(op, lambda types, operands: add(*operands))


@patterns(arith.ExtendedMultiplication)
def multiply_wide(op: arith.ExtendedMultiplication, b: LLVMRewriter) -> bool:
    def multiply(lhs: Value, rhs: Value) -> list[Value]:
        type, element = lhs.type, lhs.type.scalar
        assert isinstance(element, IntegerType)
        wide, signed = type.with_element(IntegerType(2 * element.width)), isinstance(op, arith.MulSIExtended)
        product = b.mul(b.resize(lhs, wide, signed=signed), b.resize(rhs, wide, signed=signed))
        return [b.resize(product, type), b.resize(b.emit(llvm.LShr(product, b.constant(element.width, wide))), type)]

    return b.replace_all_by_rows(op, lambda types, operands: multiply(*operands))
