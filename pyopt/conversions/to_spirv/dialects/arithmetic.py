"""arith and index."""

from __future__ import annotations

from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.dialects import arith, index, spirv
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import UNIT, Attribute, FloatAttr, IntegerAttr, to_signed
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, element_size
from pyopt.ir.shaped import ShapedType, TensorType, VectorType
from pyopt.ir.types import I1, I32, INDEX, FloatType, IntegerType, Type

arith_patterns, index_patterns = Lowerings(), Lowerings()

#: The ops that one instruction does, on numbers that the target has.
INSTRUCTIONS: dict[type[Op], type[Op]] = {
    arith.AddI: spirv.IAdd,
    arith.SubI: spirv.ISub,
    arith.MulI: spirv.IMul,
    arith.DivSI: spirv.SDiv,
    arith.DivUI: spirv.UDiv,
    arith.RemUI: spirv.UMod,
    arith.AndI: spirv.BitwiseAnd,
    arith.OrI: spirv.BitwiseOr,
    arith.XorI: spirv.BitwiseXor,
    arith.ShLI: spirv.ShiftLeftLogical,
    arith.ShRUI: spirv.ShiftRightLogical,
    arith.ShRSI: spirv.ShiftRightArithmetic,
    arith.MaxSI: spirv.GLSMax,
    arith.MaxUI: spirv.GLUMax,
    arith.MinSI: spirv.GLSMin,
    arith.MinUI: spirv.GLUMin,
    arith.AddF: spirv.FAdd,
    arith.SubF: spirv.FSub,
    arith.MulF: spirv.FMul,
    arith.DivF: spirv.FDiv,
    arith.RemF: spirv.FRem,
    arith.NegF: spirv.FNegate,
}
CASTS: dict[type[Op], type[Op]] = {
    arith.ExtF: spirv.FConvert,
    arith.TruncF: spirv.FConvert,
    arith.SIToFP: spirv.ConvertSToF,
    arith.UIToFP: spirv.ConvertUToF,
    arith.FPToSI: spirv.ConvertFToS,
    arith.FPToUI: spirv.ConvertFToU,
    arith.IndexCast: spirv.SConvert,
    arith.IndexCastUI: spirv.UConvert,
    arith.Bitcast: spirv.Bitcast,
}
ON_BOOLS: dict[type[Op], type[Op]] = {
    arith.AndI: spirv.LogicalAnd,
    arith.OrI: spirv.LogicalOr,
    arith.XorI: spirv.LogicalNotEqual,
}
BOOL_COMPARISONS: dict[str, type[spirv.Comparison]] = {"eq": spirv.LogicalEqual, "ne": spirv.LogicalNotEqual}
INTEGER_COMPARISONS: dict[str, type[spirv.Comparison]] = {
    "eq": spirv.IEqual,
    "ne": spirv.INotEqual,
    "slt": spirv.SLessThan,
    "sle": spirv.SLessThanEqual,
    "sgt": spirv.SGreaterThan,
    "sge": spirv.SGreaterThanEqual,
    "ult": spirv.ULessThan,
    "ule": spirv.ULessThanEqual,
    "ugt": spirv.UGreaterThan,
    "uge": spirv.UGreaterThanEqual,
}
FLOAT_COMPARISONS: dict[str, type[spirv.Comparison]] = {
    "oeq": spirv.FOrdEqual,
    "one": spirv.FOrdNotEqual,
    "olt": spirv.FOrdLessThan,
    "ole": spirv.FOrdLessThanEqual,
    "ogt": spirv.FOrdGreaterThan,
    "oge": spirv.FOrdGreaterThanEqual,
    "ueq": spirv.FUnordEqual,
    "une": spirv.FUnordNotEqual,
    "ult": spirv.FUnordLessThan,
    "ule": spirv.FUnordLessThanEqual,
    "ugt": spirv.FUnordGreaterThan,
    "uge": spirv.FUnordGreaterThanEqual,
}
_ROUNDING = {"downward": "RTN", "to_nearest_even": "RTE", "toward_zero": "RTZ", "upward": "RTP"}
_WRAP_DECORATIONS = {"nsw": "no_signed_wrap", "nuw": "no_unsigned_wrap"}


def _converted_number(number: Attribute, type: Type) -> IntegerAttr | FloatAttr | None:
    """The same number in `type`, if that can hold it."""
    if isinstance(number, FloatAttr):
        if isinstance(type, IntegerType):
            return IntegerAttr(number.bits, type)
        assert isinstance(type, FloatType)
        return number if number.type is type else FloatAttr.of(number.value, type)
    if not (isinstance(number, IntegerAttr) and isinstance(type, IntegerType)):
        return None
    fits = number.unsigned < 1 << type.width or to_signed(number.signed, type.width) == number.signed
    return IntegerAttr(number.signed, type) if fits else None


def _contents(op: Op, value: DenseResourceAttr, b: SPIRVRewriter) -> DenseElementsAttr:
    data = value.resource.data
    if data is None or len(data) != value.type.element_count * element_size(value.type.element):
        error = op.plain_error("could not find resource blob" if data is None else "resource is not a valid buffer")
        raise error.followed_by(b.failure(op))
    return DenseElementsAttr(value.type, data)


@arith_patterns.of(arith.Constant)
def constant(op: arith.Constant, b: SPIRVRewriter) -> Lowered:
    value, type = op.value, op.result.type
    is_single = isinstance(type, ShapedType) and type.element_count == 1
    type = required(b.types.convert(type.scalar if is_single else type))
    if isinstance(value, DenseResourceAttr):
        value = _contents(op, value, b)
    if not isinstance(value, DenseElementsAttr):
        return b.emit(spirv.Constant(required(_converted_number(value, type))))
    element = type.element if isinstance(type, spirv.ArrayType) else type.scalar
    elements = [value.splat] if value.splat else value.elements()
    numbers = [required(_converted_number(each, element)) for each in elements]
    if type is element:
        return b.emit(spirv.Constant(numbers[0]))
    flat = type if isinstance(type, VectorType) else TensorType((value.type.element_count,), element)
    return b.emit(spirv.Constant.typed(DenseElementsAttr.of(flat, numbers), type))


def _refuse_emulated_unsigned(op: Op, b: SPIRVRewriter) -> None:
    """The bits above an emulated integer's own are not known to be zero."""
    type = op.operands[0].type.scalar
    if type is not INDEX and b.type_of(op.operands[0]).scalar is not type:
        error = op.plain_error("bitwidth emulation is not implemented yet on unsigned op")
        raise error.followed_by(b.failure(op))


@arith_patterns.of(*INSTRUCTIONS)
def instruction(op: Op, b: SPIRVRewriter) -> Lowered:
    result = b.type_of(op.results[0])
    if isinstance(op, arith.DivUI | arith.RemUI):
        _refuse_emulated_unsigned(op, b)
    op_class = required((ON_BOOLS if result.scalar is I1 else INSTRUCTIONS).get(type(op)))
    made = b.insert(op_class.create(b.converted_all(op.operands), [result]))
    if b.types.offers("SPV_KHR_no_integer_wrap_decoration"):
        made.with_attributes({_WRAP_DECORATIONS[flag]: UNIT for flag in getattr(op, "overflow", ())})
    return made.results


arith_patterns.one_to_one(
    {arith.MaxSI: spirv.CLSMax, arith.MaxUI: spirv.CLUMax, arith.MinSI: spirv.CLSMin, arith.MinUI: spirv.CLUMin}
)


@arith_patterns.of(arith.RemSI)
def signed_remainder(op: arith.RemSI, b: SPIRVRewriter) -> Lowered:
    """Vulkan leaves SRem of a negative number undefined."""
    lhs, rhs = b.converted_all(op.operands)
    absolute = spirv.GLSAbs if b.types.offers("Shader") else spirv.CLSAbs
    magnitude = b.emit(absolute(lhs))
    remainder = b.emit(spirv.UMod(magnitude, b.emit(absolute(rhs))))
    return b.choose(b.emit(spirv.IEqual(lhs, magnitude)), remainder, b.emit(spirv.SNegate(remainder)))


@arith_patterns.of(arith.ExtUI, arith.ExtSI, arith.UIToFP, arith.SIToFP, arith.IndexConversion)
def from_bool(op: arith.Cast, b: SPIRVRewriter) -> Lowered:
    value, type = b.converted(op.input), b.type_of(op.result)
    if value.type.scalar is not I1:
        return None
    if isinstance(op, arith.ExtSI | arith.SIToFP | arith.IndexCast):
        return b.choose(value, b.number(-1, type), b.number(0, type))
    zero = b.number(0, type)
    return b.choose(value, b.number(1, type), zero)


@arith_patterns.of(arith.TruncI, arith.IndexConversion)
def to_bool(op: arith.Cast, b: SPIRVRewriter) -> Lowered:
    value, type = b.converted(op.input), b.type_of(op.result)
    if type.scalar is not I1:
        return None
    mask = b.number(1, value.type)
    is_odd = b.emit(spirv.IEqual(b.emit(spirv.BitwiseAnd(value, mask)), mask))
    false = b.number(0, type)
    return b.choose(is_odd, b.number(1, type), false)


@arith_patterns.of(arith.IntToInt)
def resize(op: arith.IntToInt, b: SPIRVRewriter) -> Lowered:
    """Where both types are held in the same one, only the bits above the narrower change."""
    value, type = b.converted(op.input), b.type_of(op.result)
    if value.type is not type:
        return b.emit((spirv.UConvert if isinstance(op, arith.ExtUI) else spirv.SConvert)(value, type))
    width = min(arith.element_bits(op.input.type), arith.element_bits(op.result.type))
    if not isinstance(op, arith.ExtSI):
        return b.emit(spirv.BitwiseAnd(value, b.number((1 << width) - 1, type)))
    spare = b.number(arith.element_bits(type) - width, type)
    return b.emit(spirv.ShiftRightArithmetic(b.emit(spirv.ShiftLeftLogical(value, spare)), spare))


@arith_patterns.of(*CASTS)
def cast(op: arith.Cast, b: SPIRVRewriter) -> Lowered:
    value, result = b.converted(op.input), b.type_of(op.result)
    is_stand_in = any(
        isinstance(old.type.scalar, FloatType) != isinstance(new.scalar, FloatType)
        for old, new in ((op.input, value.type), (op.result, result))
    )
    if I1 in (value.type.scalar, result.scalar) or (is_stand_in and not isinstance(op, arith.Bitcast)):
        return None
    if value.type is result:
        return value
    made = b.insert(CASTS[type(op)].create([value], [result]))
    if isinstance(op, arith.TruncF) and op.rounding:
        made.set_attribute("fp_rounding_mode", spirv.FPRoundingModeAttr(required(_ROUNDING.get(op.rounding))))
    return made.results


@arith_patterns.of(arith.CmpI)
def compare_integers(op: arith.CmpI, b: SPIRVRewriter) -> Lowered:
    lhs, rhs = b.converted_all(op.operands)
    if lhs.type.scalar is not I1:
        if op.predicate.startswith("u"):
            _refuse_emulated_unsigned(op, b)
        return b.emit(INTEGER_COMPARISONS[op.predicate](lhs, rhs))
    if op.predicate in BOOL_COMPARISONS:
        return b.emit(BOOL_COMPARISONS[op.predicate](lhs, rhs))
    extension = arith.ExtUI if op.predicate.startswith("u") else arith.ExtSI
    lhs, rhs = (b.emit(extension(value, value.type.with_element(I32))) for value in (lhs, rhs))
    return b.emit(arith.CmpI(op.predicate, lhs, rhs))


@arith_patterns.of(arith.CmpF, benefit=2)
def order_in_kernel(op: arith.CmpF, b: SPIRVRewriter) -> Lowered:
    op_class = required({"ord": spirv.Ordered, "uno": spirv.Unordered}.get(op.predicate))
    return b.emit(op_class(b.converted(op.lhs), b.converted(op.rhs)))


@arith_patterns.of(arith.CmpF)
def compare_floats(op: arith.CmpF, b: SPIRVRewriter) -> Lowered:
    predicate, (lhs, rhs) = op.predicate, b.converted_all(op.operands)
    if predicate in FLOAT_COMPARISONS:
        return b.emit(FLOAT_COMPARISONS[predicate](lhs, rhs))
    if predicate in ("true", "false") or "nnan" in op.fastmath:
        return b.number(predicate in ("true", "ord"), b.type_of(op.result))
    unordered = b.emit(spirv.LogicalOr(b.emit(spirv.IsNan(lhs)), b.emit(spirv.IsNan(rhs))))
    return unordered if predicate == "uno" else b.emit(spirv.LogicalNot(unordered))


@arith_patterns.of(arith.AddUIExtended, arith.ExtendedMultiplication)
def extended(op: Op, b: SPIRVRewriter) -> Lowered:
    lhs, rhs = b.converted_all(op.operands)
    is_sum = isinstance(op, arith.AddUIExtended)
    op_class = (
        spirv.IAddCarry if is_sum else spirv.SMulExtended if isinstance(op, arith.MulSIExtended) else spirv.UMulExtended
    )
    halves = b.apply(op_class, spirv.StructType.of(lhs.type, lhs.type), lhs, rhs)
    low, high = b.part(halves, 0), b.part(halves, 1)
    return low, b.emit(spirv.IEqual(high, b.number(1, lhs.type))) if is_sum else high


arith_patterns.one_to_one({arith.Select: spirv.Select})


@arith_patterns.of(arith.FloatExtremum)
def extremum(op: arith.FloatExtremum, b: SPIRVRewriter) -> Lowered:
    """With a NaN, GL's result is undefined, and CL's is the other operand."""
    lhs, rhs = b.converted_all(op.operands)
    is_shader, ignores_nan = b.types.offers("Shader"), isinstance(op, arith.MaxNumF | arith.MinNumF)
    least, greatest = (spirv.GLFMin, spirv.GLFMax) if is_shader else (spirv.CLFMin, spirv.CLFMax)
    found = b.apply(greatest if isinstance(op, arith.MaxNumF | arith.MaximumF) else least, lhs.type, lhs, rhs)
    if "nnan" in op.fastmath or (ignores_nan and not is_shader):
        return found
    are_nan = [b.emit(spirv.IsNan(value)) for value in (lhs, rhs)]
    for is_nan, answer in zip(are_nan, (rhs, lhs) if ignores_nan else (lhs, rhs), strict=True):
        found = b.choose(is_nan, answer, found)
    return found


index_patterns.one_to_one({
    index.Add: spirv.IAdd, index.Sub: spirv.ISub, index.Mul: spirv.IMul, index.DivS: spirv.SDiv, index.DivU: spirv.UDiv,
    index.RemS: spirv.SRem, index.RemU: spirv.UMod, index.MaxS: spirv.GLSMax, index.MaxU: spirv.GLUMax,
    index.MinS: spirv.GLSMin, index.MinU: spirv.GLUMin, index.Shl: spirv.ShiftLeftLogical,
    index.ShrS: spirv.ShiftRightArithmetic, index.ShrU: spirv.ShiftRightLogical, index.And: spirv.BitwiseAnd,
    index.Or: spirv.BitwiseOr, index.Xor: spirv.BitwiseXor,
})  # fmt: skip


@index_patterns.of(index.Constant, index.BoolConstant, index.SizeOf)
def index_constant(op: Op, b: SPIRVRewriter) -> Lowered:
    known = constant_of(op.results[0])
    return b.number(known.value if isinstance(known, IntegerAttr) else b.types.index.width, b.type_of(op.results[0]))


@index_patterns.of(index.Cast)
def index_cast(op: index.Cast, b: SPIRVRewriter) -> Lowered:
    value, type = b.converted(op.input), b.type_of(op.result)
    if I1 in (value.type, type):
        return None
    conversion = spirv.SConvert if isinstance(op, index.CastS) else spirv.UConvert
    return value if value.type is type else b.emit(conversion(value, type))


@index_patterns.of(index.Cmp)
def index_comparison(op: index.Cmp, b: SPIRVRewriter) -> Lowered:
    return b.emit(INTEGER_COMPARISONS[op.predicate](b.converted(op.lhs), b.converted(op.rhs)))


@index_patterns.of(index.CeilDivU)
def unsigned_ceiling(op: index.CeilDivU, b: SPIRVRewriter) -> Lowered:
    """n == 0 ? 0 : (n - 1) / m + 1"""
    n, m = b.converted_all(op.operands)
    zero, one = b.number(0, n.type), b.number(1, n.type)
    rounded = b.emit(spirv.IAdd(b.emit(spirv.UDiv(b.emit(spirv.ISub(n, one)), m)), one))
    return b.choose(b.emit(spirv.IEqual(n, zero)), zero, rounded)


@index_patterns.of(index.CeilDivS)
def signed_ceiling(op: index.CeilDivS, b: SPIRVRewriter) -> Lowered:
    """n * m > 0 ? (n - sign(m)) / m + 1 : -(-n / m)"""
    n, m = b.converted_all(op.operands)
    zero, one, minus_one = (b.number(value, n.type) for value in (0, 1, -1))
    is_positive = b.emit(spirv.SGreaterThan(m, zero))
    nearer = b.emit(spirv.IAdd(n, b.choose(is_positive, minus_one, one)))
    positive = b.emit(spirv.IAdd(b.emit(spirv.SDiv(nearer, m)), one))
    negative = b.emit(spirv.ISub(zero, b.emit(spirv.SDiv(b.emit(spirv.ISub(zero, n)), m))))
    same_sign = b.emit(spirv.LogicalEqual(b.emit(spirv.SGreaterThan(n, zero)), is_positive))
    return b.choose(b.emit(spirv.LogicalAnd(same_sign, b.emit(spirv.INotEqual(n, zero)))), positive, negative)


@index_patterns.of(index.FloorDivS)
def signed_floor(op: index.FloorDivS, b: SPIRVRewriter) -> Lowered:
    """n * m < 0 ? -1 - (-sign(m) - n) / m : n / m"""
    n, m = b.converted_all(op.operands)
    zero, one, minus_one = (b.number(value, n.type) for value in (0, 1, -1))
    is_negative = b.emit(spirv.SLessThan(m, zero))
    mirrored = b.emit(spirv.ISub(b.choose(is_negative, one, minus_one), n))
    negative = b.emit(spirv.ISub(minus_one, b.emit(spirv.SDiv(mirrored, m))))
    positive = b.emit(spirv.SDiv(n, m))
    signs_differ = b.emit(spirv.LogicalNotEqual(b.emit(spirv.SLessThan(n, zero)), is_negative))
    return b.choose(b.emit(spirv.LogicalAnd(signs_differ, b.emit(spirv.INotEqual(n, zero)))), negative, positive)
