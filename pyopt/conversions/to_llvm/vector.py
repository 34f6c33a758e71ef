"""Vectors in the LLVM dialect: a row is an LLVM vector, and outer dimensions are arrays."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm.arith import has_only_llvm_floats
from pyopt.conversions.to_llvm.guards import check_subscripts, require
from pyopt.conversions.to_llvm.passes import lower_dialect
from pyopt.conversions.to_llvm.representations import ALIGNED, ALLOCATED, size, stride
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.conversions.vector.contracting import contractions
from pyopt.conversions.vector.lanes import Lanes, can_unroll, shape_of
from pyopt.conversions.vector.rearranging import rearrangements
from pyopt.dialects import llvm, vector
from pyopt.dialects.dlti import DataLayout
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.shaped import MemRefType, VectorType, contiguous_strides
from pyopt.ir.types import F32, F64, I1, I32, I64, INDEX, FloatType, IntegerType, NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet(rearrangements, contractions)

_PUNCTUATION = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}
_INTEGER_REDUCTIONS: dict[str, type[llvm.IntReduction]] = {
    "add": llvm.ReduceAdd,
    "mul": llvm.ReduceMul,
    "and": llvm.ReduceAnd,
    "or": llvm.ReduceOr,
    "xor": llvm.ReduceXor,
    "minsi": llvm.ReduceSMin,
    "minui": llvm.ReduceUMin,
    "maxsi": llvm.ReduceSMax,
    "maxui": llvm.ReduceUMax,
}
_FLOAT_REDUCTIONS: dict[str, type[llvm.FloatReduction]] = {
    "minnumf": llvm.ReduceFMin,
    "maxnumf": llvm.ReduceFMax,
    "minimumf": llvm.ReduceFMinimum,
    "maximumf": llvm.ReduceFMaximum,
}


@declare_pass("convert-vector-to-llvm", title="ConvertVectorToLLVMPass")
def convert_vector_to_llvm(
    root: Op, *, reassociate_fp_reductions: bool = option(False, "Let float reductions run in any order")
) -> None:
    """Lower vector ops to the LLVM dialect."""
    for op in root.find_all(vector.Reduction) if reassociate_fp_reductions else ():
        op.fastmath |= {"reassoc"}
    lower_dialect(root, "vector", Options())


def _on_rows(op: Op) -> bool:
    return all(len(shape_of(value)) <= 1 for value in (*op.operands, *op.results))


def _check_size(op: Op) -> None:
    """The mask of a shuffle has an entry for each lane, so the limits on unrolling apply."""
    can_unroll(op)


def _lane(b: LLVMRewriter, index: Mixed) -> Value:
    return b.constant(index, I64) if isinstance(index, int) else b.converted(index)


def _split_position(op: vector.Extract | vector.Insert, whole: Value) -> tuple[list[int], Mixed | None] | None:
    """The static position of a row or a larger part, and the lane in that row, if one is meant."""
    shape, position = shape_of(whole), with_constants(op.position)
    outer = position[: max(len(shape) - 1, 0)]
    if len(rows := [index for index in outer if isinstance(index, int)]) < len(outer):
        return None
    return rows, None if len(position) < len(shape) else position[-1] if position else 0


def _is_undefined(rows: list[int], lane: Mixed | None, whole: Value) -> bool:
    return lane == -1 or not all(0 <= index < size for index, size in zip(rows, shape_of(whole), strict=False))


def _splat(b: LLVMRewriter, scalar: Value, type: Type) -> Value:
    assert isinstance(type, VectorType)
    first = b.emit(llvm.InsertElement(b.poison(type), scalar, b.constant(0, I32)))
    if type.shape[0] == 1 and not type.is_scalable:
        return first
    return b.emit(llvm.ShuffleVector.of(first, first, [0] * type.shape[0]))


@patterns(vector.Extract)
def extract(op: vector.Extract, b: LLVMRewriter) -> bool:
    if (split := _split_position(op, op.source)) is None:
        return False
    (rows, lane), value, type = split, b.converted(op.source), b.types[op.result.type]
    if _is_undefined(rows, lane, op.source):
        b.replace(op, b.poison(type))
        return True
    value = b.extract(value, *rows) if rows else value
    # The result may be a vector of one element in place of a scalar, or the reverse.
    if lane is not None or (isinstance(value.type, VectorType) and value.type.element is type):
        value = b.emit(llvm.ExtractElement(value, _lane(b, lane or 0)))
    b.replace(op, value if value.type is type else _splat(b, value, type))
    return True


@patterns(vector.Insert)
def insert(op: vector.Insert, b: LLVMRewriter) -> bool:
    if (split := _split_position(op, op.dest)) is None:
        return False
    (rows, lane), whole, part = split, b.converted(op.dest), b.converted(op.value)
    if _is_undefined(rows, lane, op.dest):
        b.replace(op, b.poison(whole.type))
        return True
    if lane is not None:
        part = b.emit(llvm.InsertElement(b.extract(whole, *rows) if rows else whole, part, _lane(b, lane)))
    b.replace(op, b.insert_value(whole, part, *rows) if rows else part)
    return True


@patterns(vector.Broadcast)
def broadcast(op: vector.Broadcast, b: LLVMRewriter) -> bool:
    if isinstance(op.source.type, VectorType) or not _on_rows(op):
        return False
    _check_size(op)
    b.replace(op, _splat(b, b.converted(op.source), b.types[op.result.type]))
    return True


@patterns(vector.Shuffle)
def shuffle(op: vector.Shuffle, b: LLVMRewriter) -> bool:
    if len(shape_of(op.v1)) != 1:
        return False
    _check_size(op)
    # LLVM wants both inputs equally long.
    (first,), (second,) = shape_of(op.v1), shape_of(op.v2)
    length = max(first, second)
    inputs = [
        value if own == length else b.emit(llvm.ShuffleVector.of(value, value, [*range(own), *[-1] * (length - own)]))
        for value, own in zip(b.converted_all(op.operands), (first, second), strict=True)
    ]
    mask = [index if index < first else index - first + length for index in op.mask]
    b.replace_with(op, llvm.ShuffleVector.of(inputs[0], inputs[1], mask))
    return True


@patterns(vector.BitCast)
def bitcast(op: vector.BitCast, b: LLVMRewriter) -> bool:
    if convertible := _on_rows(op):
        b.replace_with(op, llvm.Bitcast(b.converted(op.source), b.types[op.result.type]))
    return convertible


@patterns(vector.Fma)
def multiply_add(op: vector.Fma, b: LLVMRewriter) -> bool:
    if convertible := _on_rows(op) and has_only_llvm_floats(op):
        b.replace_with(op, llvm.FMulAdd(b.converted(op.lhs), b.converted(op.rhs), b.converted(op.acc)))
    return convertible


@patterns(vector.Step)
def step(op: vector.Step, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.StepVector(b.types[op.result.type]))
    return True


@patterns(vector.VScale)
def scale(op: vector.VScale, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.VScale(b.types.index))
    return True


@patterns(vector.Reduction)
def reduction(op: vector.Reduction, b: LLVMRewriter) -> bool:
    if isinstance(op.parent, vector.Mask) or not has_only_llvm_floats(op):
        return False
    row, type, flags, acc = b.converted(op.source), b.types[op.result.type], op.fastmath or NO_FLAGS, op.acc
    if isinstance(type, FloatType) and op.kind in ("add", "mul"):
        ordered, neutral = (llvm.ReduceFAdd, -0.0) if op.kind == "add" else (llvm.ReduceFMul, 1.0)
        b.replace_with(op, ordered(b.converted(acc) if acc else b.constant(neutral, type), row, type, fastmath=flags))
        return True
    if isinstance(type, FloatType):
        total = b.emit(_FLOAT_REDUCTIONS[op.kind](row, type, fastmath=flags))
    else:
        total = b.emit(_INTEGER_REDUCTIONS[op.kind](row, type))
    b.replace(op, Lanes(b).combine(op.kind, b.converted(acc), total) if acc else total)
    return True


def _alignment(op: Op, base: Value, stated: int | None, b: LLVMRewriter) -> int:
    """Unless the op says more, only that of one element is known."""
    return stated or DataLayout.at(op).of(b.types[base.type.scalar.scalar]).alignment


def _is_row_access(op: Op, base: Value) -> bool:
    return isinstance(base.type, MemRefType) and (_on_rows(op) or isinstance(base.type.element, VectorType))


def _in_memory(b: LLVMRewriter, op: Op, base: Value, row: Type) -> Type:
    """A vector packs its integers bit to bit, but in a buffer each is padded to its alignment."""
    element = b.types[base.type.scalar]
    if not isinstance(element, IntegerType):
        return row
    return row.with_element(IntegerType(8 * DataLayout.at(op).of(element).stride))


def _resized(b: LLVMRewriter, row: Value, type: Type) -> Value:
    return row if row.type is type else b.resize(row, type, signed=False)


def _check_ends(b: LLVMRewriter, base: Value, indices: Sequence[Value], lanes: Value, mask: Value) -> None:
    """Require the first and the last of the `lanes` that the mask enables, counted from `indices`, to be in bounds."""
    if indices:
        *outer, start = b.converted_all(indices)
        for lane in _least_and_greatest(b, lanes, mask):
            check_subscripts(b, base, [*outer, b.add(start, lane)], unless=_is_idle(b, mask))


def _is_idle(b: LLVMRewriter, mask: Value) -> Value:
    return b.icmp("eq", b.emit(llvm.ReduceOr(mask, I1)), b.constant(0, I1))


def _least_and_greatest(b: LLVMRewriter, lanes: Value, mask: Value) -> list[Value]:
    """Of those that the mask enables."""
    bound = (1 << b.types.index.width - 1) - 1
    return [
        b.emit(reduce(b.select(mask, lanes, b.constant(neutral, lanes.type)), b.types.index))
        for reduce, neutral in ((llvm.ReduceSMin, bound), (llvm.ReduceSMax, -bound))
    ]


def _check_row(op: vector.Load | vector.Store, b: LLVMRewriter) -> None:
    if isinstance(op.base.type.scalar, VectorType):
        check_subscripts(b, op.base, b.converted_all(op.indices))
        return
    type = b.types[(op.result if isinstance(op, vector.Load) else op.value).type]
    lanes = b.emit(llvm.StepVector(type.with_element(b.types.index)))
    _check_ends(b, op.base, op.indices, lanes, b.constant(1, type.with_element(I1)))


def _check_masked_row(op: vector.LoadUnderMask | vector.StoreUnderMask, b: LLVMRewriter) -> None:
    mask = b.converted(op.mask)
    lanes = b.emit(llvm.StepVector(mask.type.with_element(b.types.index)))
    if isinstance(op, vector.ExpandLoad | vector.CompressStore):
        count = b.emit(llvm.ReduceAdd(b.resize(mask, lanes.type, signed=False), b.types.index))
        mask = b.icmp("slt", lanes, _splat(b, count, lanes.type))
    _check_ends(b, op.base, op.indices, lanes, mask)


def _check_scattered(op: vector.Gather | vector.Scatter, b: LLVMRewriter) -> None:
    """Its lanes may reach into other rows, so they are counted from the first element of the whole buffer."""
    mask, lanes, buffer = b.converted(op.mask), b.converted(op.indices), b.memref(op.base)
    start, count = b.index(0), b.index(1)
    for dim, index in enumerate(b.converted_all(op.offsets)):
        step = buffer.read(stride(dim))
        start = b.add(start, b.mul(index, step))
        count = b.add(count, b.mul(b.sub(buffer.read(size(dim)), b.index(1)), step))
    for lane in _least_and_greatest(b, b.resize(lanes, lanes.type.with_element(b.types.index)), mask):
        element = b.add(start, lane)
        is_fine = b.emit(llvm.Or(_is_idle(b, mask), b.icmp("ult", element, count)))
        require(b, is_fine, "element {} is out of bounds for a buffer of {}", element, count)


@patterns(vector.Load, vector.Store)
def plain_access(op: vector.Load | vector.Store, b: LLVMRewriter) -> bool:
    if not _is_row_access(op, op.base):
        return False
    if b.options.checked:
        _check_row(op, b)
    address, alignment = b.element_address(op.base, op.indices), _alignment(op, op.base, op.alignment, b)
    type = b.types[(op.result if isinstance(op, vector.Load) else op.value).type]
    stored = _in_memory(b, op, op.base, type)
    if isinstance(op, vector.Load):
        row = b.emit(llvm.Load(stored, address, alignment=alignment, nontemporal=op.nontemporal))
        b.replace(op, _resized(b, row, type))
    else:
        row = _resized(b, b.converted(op.value), stored)
        b.replace_with(op, llvm.Store(row, address, alignment=alignment, nontemporal=op.nontemporal))
    return True


@patterns(vector.LoadUnderMask, vector.StoreUnderMask)
def masked_access(op: vector.LoadUnderMask | vector.StoreUnderMask, b: LLVMRewriter) -> bool:
    if not _on_rows(op):
        return False
    if b.options.checked:
        _check_masked_row(op, b)
    address, mask = b.element_address(op.base, op.indices), b.converted(op.mask)
    alignment = _alignment(op, op.base, op.alignment, b)
    given = b.converted(op.pass_thru if isinstance(op, vector.LoadUnderMask) else op.value)
    row = _resized(b, given, _in_memory(b, op, op.base, given.type))
    if isinstance(op, vector.MaskedLoad):
        new: Op = llvm.MaskedLoad(row.type, address, mask, row, alignment=alignment)
    elif isinstance(op, vector.MaskedStore):
        new = llvm.MaskedStore(row, address, mask, alignment=alignment)
    elif isinstance(op, vector.ExpandLoad):
        new = llvm.ExpandLoad(row.type, address, mask, row)
    else:
        new = llvm.CompressStore(row, address, mask)
    b.replace(op, [_resized(b, loaded, given.type) for loaded in b.insert(new).results])
    return True


@patterns(vector.Gather, vector.Scatter)
def scattered_access(op: vector.Gather | vector.Scatter, b: LLVMRewriter) -> bool:
    base = op.base.type
    if not (_on_rows(op) and isinstance(base, MemRefType) and base.strided and base.strided.strides[-1:] in ((), (1,))):
        return False
    if b.options.checked:
        _check_scattered(op, b)
    start, offsets, mask = b.element_address(op.base, op.offsets), b.converted(op.indices), b.converted(op.mask)
    addresses = b.gep(b.types[base.element], start, offsets)
    addresses.type = offsets.type.with_element(start.type)
    alignment = _alignment(op, op.base, op.alignment, b)
    if isinstance(op, vector.Gather):
        row = b.converted(op.pass_thru)
        b.replace_with(op, llvm.MaskedGather(row.type, addresses, mask, row, alignment=alignment))
    else:
        b.replace_with(op, llvm.MaskedScatter(b.converted(op.value), addresses, mask, alignment=alignment))
    return True


@patterns(vector.TypeCast)
def type_cast(op: vector.TypeCast, b: LLVMRewriter) -> bool:
    type = op.result.type
    assert isinstance(type, MemRefType)
    source, target = b.memref(op.memref), b.blank_memref(type)
    target.write_pointers(source.read(ALLOCATED), source.read(ALIGNED))
    target.write_layout(0, type.shape, contiguous_strides(type.shape))
    b.replace(op, target.value)
    return True


@patterns(vector.Print)
def print_scalar(op: vector.Print, b: LLVMRewriter) -> bool:
    if op.text is not None:
        text = op.text + "\0"
        b.call("printString", [b.global_constant("vector_print_str", llvm.string_type(text), StringAttr(text))])
        b.erase(op)
        return True
    if op.source and not _print_number(b, op.source):
        return False
    if op.punctuation in _PUNCTUATION:
        b.call(_PUNCTUATION[op.punctuation], [])
    b.erase(op)
    return True


def _print_number(b: LLVMRewriter, number: Value) -> bool:
    type, value = number.type, b.converted(number)
    if not isinstance(type, NumberType) or type.bits > 64:
        return False
    if isinstance(type, FloatType):
        if not llvm.is_float(type):
            return False
        wide = value if type in (F32, F64) else b.emit(llvm.FPExt(value, F32))
        b.call("printF64" if type is F64 else "printF32", [wide])
    else:
        is_unsigned = type is INDEX or (isinstance(type, IntegerType) and type.signedness == "u")
        wide = b.resize(value, I64, signed=not is_unsigned and type.bits > 1)
        b.call("printU64" if is_unsigned else "printI64", [wide])
    return True
