"""Decides, without changing anything, whether a function can be a kernel and how its ops reduce."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.conversions.to_spirv.associativity import is_associative
from pyopt.dialects import func, linalg, memref, spirv
from pyopt.dialects.arith.combiners import combining_kind
from pyopt.dialects.linalg.dependences import touches_only_its_elements
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.destination import is_buffer, is_tensor
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.diagnostics import error_at
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, Type

_STORABLE = (I32, I64, F32, F64)
_MOST_ELEMENTS = (1 << 31) - (1 << 24)


class Reduction(NamedTuple):
    """The body yields `combiner(accumulator, term)`, where the term does not depend on the accumulator."""

    accumulator: Value
    term: Value
    #: The ops that depend on the accumulator; the last gives the new one.
    combiner: list[Op]
    #: `add`, `maxsi` and so on, if the combiner is one op that is known to commute too.
    kind: str | None


def structured_ops(function: func.Func) -> list[linalg.StructuredOp]:
    """The Linalg ops of a kernel. Raises an error that says why a function cannot be one."""
    if function.result_types:
        raise function.plain_error("a kernel cannot return values").hint("write the result to a memref argument")
    if not function.body.has_one_block:
        raise function.plain_error("a kernel needs a body of one block")
    for argument in function.body.arguments:
        if problem := _argument_problem(argument.type):
            refusal = f"argument {argument.index} of a kernel cannot be '{argument.type}'"
            raise error_at(argument.loc, f"{refusal}: {problem}")
    ops = function.body.entry.without_terminator()
    for op in ops:
        if not (isinstance(op, linalg.StructuredOp) or _computes_scalars(op)):
            raise op.plain_error(f"a kernel can hold only Linalg ops and scalar arithmetic, not '{op.name}'")
        if isinstance(op, linalg.StructuredOp) and not touches_only_its_elements(op):
            raise op.plain_error(f"cannot run '{op.name}' in parallel: its operands overlap, or its body has effects")
    return [op for op in ops if isinstance(op, linalg.StructuredOp)]


def _computes_scalars(op: Op) -> bool:
    if isinstance(op, memref.Dim):
        return constant_integer(op.index) in range(memref.type_of(op.source).rank)
    return op.dialect in ("arith", "math") and not any(is_buffer(t) or is_tensor(t) for t in types_of(op.results))


def _argument_problem(type: Type) -> str | None:
    if not isinstance(type, MemRefType):
        return None if type in (*_STORABLE, INDEX) else "it must be a ranked memref, an index, i32, i64, f32 or f64"
    if type.element not in _STORABLE:
        return "its elements must be i32, i64, f32 or f64"
    if type.layout or type.memory_space not in (None, spirv.StorageClassAttr("StorageBuffer")):
        return "it must be contiguous, and in a storage buffer"
    return "its indices would not fit 32 bits" if type.element_count > _MOST_ELEMENTS else None


def match_reduction(op: linalg.StructuredOp) -> Reduction | None:
    """None unless the op has one output, whose terms may be combined in any grouping."""
    if len(op.destinations) != 1:
        return None
    accumulator = op.payload.arguments[-1]
    dependent: set[Value] = {accumulator}
    combiner = []
    for inner in op.payload.without_terminator():
        if any(value in dependent for nested in inner.walk() for value in nested.operands):
            dependent.update(inner.results)
            combiner.append(inner)
    if not combiner or any(inner.regions for inner in combiner) or combiner[-1].results != op.yielded:
        return None
    inputs = {value for inner in combiner for value in inner.operands} - dependent
    if len(combiner) == 1 and len(inputs) == 1 and (kind := combining_kind(combiner[0])):
        return Reduction(accumulator, inputs.pop(), combiner, kind)
    terms = {value for value in inputs if constant_of(value) is None}
    # Several terms may stem from one, as `x` and `x != 0` do; what derives them then belongs to the combiner.
    for inner in reversed(op.payload.without_terminator()):
        is_term = len(inner.results) == 1 and inner.results[0] in terms and not inner.regions
        if len(terms) > 1 and is_term and all(user in combiner for user in inner.results[0].users):
            combiner.insert(0, inner)
            terms = terms - {*inner.results} | {value for value in inner.operands if constant_of(value) is None}
    if len(terms) != 1 or (term := terms.pop()).type is not accumulator.type:
        return None
    return Reduction(accumulator, term, combiner, None) if is_associative(combiner, accumulator, term) else None
