"""The folds of the llvm dialect."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.llvm.memory import fits_gep_index
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr, bool_attr
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr, SparseElementsAttr, element_size
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import IntegerType, Type
from pyopt.rewrite.dense import element_at
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds


@folds(llvm.ICmp)
def compare_equal_or_distinct(op: llvm.ICmp, constants: Constants) -> Folded:
    """x == x  ->  true,  alloca == null  ->  false,  null == alloca  ->  alloca == null;  likewise for !="""
    if op.predicate not in ("eq", "ne"):
        return None
    if op.lhs is op.rhs:
        return _truth(op.predicate == "eq", op.result.type)
    if op.lhs.defined_by(llvm.Alloca) and op.rhs.defined_by(llvm.Zero):
        return _truth(op.predicate == "ne", op.result.type)
    if op.lhs.defined_by(llvm.Zero) and op.rhs.defined_by(llvm.Alloca):
        op.lhs, op.rhs = op.rhs, op.lhs
        return IN_PLACE
    return None


def _truth(value: bool, type: Type) -> Attribute:
    return DenseElementsAttr.of(type, [bool_attr(value)]) if isinstance(type, VectorType) else bool_attr(value)


@folds(llvm.Or)
def or_constants(op: llvm.Or, constants: Constants) -> Folded:
    """c1 | c2  ->  c"""
    lhs, rhs = constants
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr) and isinstance(op.result.type, IntegerType):
        return IntegerAttr(lhs.value | rhs.value, op.result.type)
    return None


@folds(llvm.Shl)
def shift_constants(op: llvm.Shl, constants: Constants) -> Folded:
    """c1 << c2  ->  c,  if c2 is less than the width"""
    (lhs, rhs), type = constants, op.result.type
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr) and isinstance(type, IntegerType):
        return IntegerAttr(lhs.value << rhs.unsigned, type) if rhs.unsigned < type.width else None
    return None


@folds(llvm.ZExt)
def extend_constant(op: llvm.ZExt, constants: Constants) -> Folded:
    """zext(c1)  ->  c"""
    (value,), source, target = constants, op.input.type, op.result.type
    if isinstance(value, IntegerAttr) and isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return IntegerAttr(IntegerAttr(value.value, source).unsigned, target)
    return None


@folds(llvm.Bitcast, llvm.AddrSpaceCast)
def shorten_cast_chain(op: llvm.Cast, constants: Constants) -> Folded:
    """cast(x : A to A)  ->  x,  cast(cast(x : A to B) : B to C)  ->  cast(x : A to C)"""
    if op.input.type is op.result.type:
        return op.input
    if (first := op.input.defined_by(type(op))) is None or first is op:
        return None
    if first.input.type is op.result.type:
        return first.input
    op.input = first.input
    return IN_PLACE


@folds(llvm.GEP)
def inline_constant_indices(op: llvm.GEP, constants: Constants) -> Folded:
    """gep(p, 0)  ->  p,  and an index that is a small constant goes into the op"""
    known = dict(zip(op.operands, constants, strict=True))

    def inlined(index: Mixed) -> Mixed:
        constant = known[index] if isinstance(index, Value) else None
        return constant.signed if isinstance(constant, IntegerAttr) and fits_gep_index(constant.signed) else index

    indices = [inlined(index) for index in op.indices]
    if indices == [0] and op.base.type is op.result.type:
        return op.base
    if indices == op.indices:
        return None
    op.set_indices(indices)
    return IN_PLACE


@folds(llvm.ExtractValue)
def extract_known_member(op: llvm.ExtractValue, constants: Constants) -> Folded:
    """extract(extract(x, p), q)  ->  extract(x, p q),  extract(insert(x, v, p), p)  ->  v,  extract(c1, p)  ->  c"""
    if (outer := op.container.defined_by(llvm.ExtractValue)) and outer is not op:
        op.position, op.container = (*outer.position, *op.position), outer.container
        return IN_PLACE
    if constants[0]:
        return _constant_member(constants[0], op.position)
    container, position, seen = op.container, op.position, set()
    # The earliest container that holds the member at the op's own position.
    earliest = container
    while (insert := container.defined_by(llvm.InsertValue)) and insert not in seen:
        seen.add(insert)
        written = insert.position
        if written == position:
            return insert.value
        if written == position[: len(written)]:
            container, position = insert.value, position[len(written) :]
        elif position == written[: len(position)]:
            break
        else:
            container = insert.container
        earliest = container if position == op.position else earliest
    if member := _constant_member(constant_of(container), position):
        return member
    if earliest is op.container:
        return None
    op.container = earliest
    return IN_PLACE


def _constant_member(constant: Attribute | None, position: tuple[int, ...]) -> Attribute | None:
    for index in position:
        if isinstance(constant, ArrayAttr):
            constant = constant.elements[index] if index < len(constant.elements) else None
        elif isinstance(constant, DenseElementsAttr | SparseElementsAttr) and constant.type.rank == 1:
            constant = _element(constant, index) if index < constant.type.element_count else None
        elif not isinstance(constant, llvm.ZeroAttr | llvm.UndefAttr | llvm.PoisonAttr):
            return None
    return constant


def _element(constant: DenseElementsAttr | SparseElementsAttr, index: int) -> Attribute | None:
    """A number, or the two parts of a complex one."""
    stored = constant.values if isinstance(constant, SparseElementsAttr) else constant
    if not isinstance(stored, DenseElementsAttr):
        return None
    if not isinstance(constant, SparseElementsAttr):
        return element_at(stored, index)
    indices = constant.indices.stored_numbers
    zeros = stored.replace(data=bytes(element_size(stored.type.element)))
    return element_at(stored, indices.index(index)) if index in indices else element_at(zeros, 0)


@folds(llvm.ShuffleVector)
def shuffle_single_element(op: llvm.ShuffleVector, constants: Constants) -> Folded:
    """shuffle(a, b, [0])  ->  a,  shuffle(a, b, [1])  ->  b,  for vectors of one element"""
    type = op.first.type
    if not isinstance(type, VectorType) or type.is_scalable or type.shape != (1,) or op.mask not in ((0,), (1,)):
        return None
    return op.second if op.mask[0] else op.first
