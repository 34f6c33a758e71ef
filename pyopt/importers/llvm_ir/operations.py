"""Makes the op for an instruction or constant expression that involves no block and no call."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.flags import ATOMIC_OPERATION, FLOAT_PREDICATE, NO_WRAP, ORDERING
from pyopt.dialects.llvm.memory import fits_gep_index
from pyopt.importers.llvm_ir.actions import unquoted
from pyopt.importers.llvm_ir.parts import Operand, Operation
from pyopt.interfaces.mixed import Mixed
from pyopt.ir import registry
from pyopt.ir.core import Op, OpT, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, Type

ValueOf = Callable[[Operand], Value]

_ONE = Operand(I32, "number", "1")
#: Their constructors take the operands, and then the result's type if the instruction names one.
_PLAIN = frozenset(
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg select freeze trunc zext "
    "sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast addrspacecast extractelement "
    "insertelement va_arg resume unreachable".split()
)


def with_flags(op: OpT, words: Collection[str]) -> OpT:
    if not words:
        return op
    if isinstance(op, llvm.HasOverflow):
        op.overflow = frozenset(llvm.OverflowAttr.cases).intersection(words)
    if isinstance(op, llvm.HasFastMath):
        flags = frozenset(llvm.FastMathAttr.cases)
        op.fastmath = flags if "fast" in words else flags.intersection(words)
    if isinstance(op, llvm.ExactBinary):
        op.exact = "exact" in words
    if isinstance(op, llvm.Or):
        op.disjoint = "disjoint" in words
    if isinstance(op, llvm.NonNegativeCast):
        op.non_negative = "nneg" in words
    return op


def op_for(operation: Operation, value_of: ValueOf) -> Op | None:
    """None if the dialect has no such op."""
    if operation.opcode in _MAKERS:
        return with_flags(_MAKERS[operation.opcode](operation, value_of), operation.words)
    op_class = registry.find_op(f"llvm.{operation.opcode}") if operation.opcode in _PLAIN else None
    if op_class is None:
        return None
    operands = map(value_of, operation.operands)
    return with_flags(op_class(*operands, *filter(None, [operation.type])), operation.words)


def _type(operation: Operation) -> Type:
    assert operation.type
    return operation.type


def _comparison(operation: Operation, value_of: ValueOf) -> Op:
    predicate, operands = operation.words[-1], map(value_of, operation.operands)
    if operation.opcode == "icmp":
        return llvm.ICmp(predicate, *operands)
    return llvm.FCmp(predicate if predicate in FLOAT_PREDICATE.cases else f"_{predicate}", *operands)


def _shuffle(operation: Operation, value_of: ValueOf) -> Op:
    first, second, (type, kind, data) = operation.operands
    assert isinstance(type, VectorType)
    lanes = data if kind == "aggregate" else [data if kind == "splat" else operation.operands[2]] * type.shape[0]
    mask = [0 if lane.data == "zeroinitializer" else -1 if lane.integer is None else lane.integer for lane in lanes]
    return llvm.ShuffleVector.of(value_of(first), value_of(second), mask)


def _insertion(operation: Operation, value_of: ValueOf) -> Op:
    container, member = map(value_of, operation.operands)
    return llvm.InsertValue(container, member, operation.indices)


def _address(operation: Operation, value_of: ValueOf) -> Op:
    base, *values = map(value_of, operation.operands)
    indices: list[Mixed] = [*values]
    type = _type(operation)
    for position, index in enumerate(operation.operands[2:], 1):
        if isinstance(type, llvm.StructType):
            indices[position] = number = (index.data if index.kind == "splat" else index).integer or 0
            assert fits_gep_index(number)
            type = type.fields[number]
        elif isinstance(type, llvm.ArrayType | VectorType):
            type = type.element
    no_wrap = NO_WRAP.decode(NO_WRAP.encode(frozenset(NO_WRAP.bits).intersection(operation.words)))
    op = llvm.GEP.of(_type(operation), base, indices, no_wrap)
    lanes = next((each.type for each in operation.operands if isinstance(each.type, VectorType)), base.type)
    op.result.type = lanes.with_element(base.type.scalar)
    return op


def _alloca(operation: Operation, value_of: ValueOf) -> Op:
    count, pointer = value_of([*operation.operands, _ONE][0]), llvm.PointerType(operation.address_space)
    return llvm.Alloca(_type(operation), count, pointer, operation.alignment, "inalloca" in operation.words)


def _orderings(words: Sequence[str]) -> list[str]:
    return [word for word in words if word in ORDERING.cases]


def _sync_scope(words: Sequence[str]) -> str | None:
    return next((unquoted(word[len("syncscope(") : -1]) for word in words if word.startswith("syncscope(")), None)


def _access(operation: Operation, value_of: ValueOf) -> Op:
    opcode, words, values = operation.opcode, operation.words, list(map(value_of, operation.operands))
    orderings = _orderings(words)
    op: llvm.MemoryAccess
    if opcode == "cmpxchg":
        op = llvm.CmpXchg(values[0], values[1], values[2], orderings[0], orderings[1], "weak" in words)
    elif opcode == "atomicrmw":
        name = words[words[0] == "volatile"]
        op = llvm.AtomicRMW(name if name in ATOMIC_OPERATION.cases else f"_{name}", values[0], values[1], orderings[0])
    else:
        op = llvm.Load(_type(operation), values[0]) if opcode == "load" else llvm.Store(values[0], values[1])
        if orderings:
            op.ordering = orderings[0]
    op.alignment = operation.alignment
    if words:
        op.volatile, op.syncscope = "volatile" in words, _sync_scope(words)
    return op


_MAKERS: Mapping[str, Callable[[Operation, ValueOf], Op]] = {
    **dict.fromkeys(("icmp", "fcmp"), _comparison),
    **dict.fromkeys(("load", "store", "cmpxchg", "atomicrmw"), _access),
    "shufflevector": _shuffle,
    "getelementptr": _address,
    "alloca": _alloca,
    "extractvalue": lambda each, value_of: llvm.ExtractValue.at(value_of(each.operands[0]), *each.indices),
    "insertvalue": _insertion,
    "fence": lambda each, value_of: llvm.Fence(_orderings(each.words)[0], _sync_scope(each.words)),
    "ret": lambda each, value_of: llvm.Return(*map(value_of, each.operands)),
    "landingpad": lambda each, value_of: llvm.Landingpad(
        _type(each), list(map(value_of, each.operands)), bool(each.words)
    ),
}
