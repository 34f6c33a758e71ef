"""Decides, without changing anything, whether a function can be a kernel and how its ops reduce."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.conversions.to_spirv.associativity import is_associative
from pyopt.conversions.to_spirv.expansions import remainder_steps
from pyopt.conversions.to_spirv.plan import MOST_ITEMS, MOST_ITERATIONS
from pyopt.dialects import arith, func, linalg, memref, scf, spirv
from pyopt.dialects.arith.combiners import combining_kind
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.destination import is_buffer, is_tensor
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.diagnostics import error_at
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, Type

_STORABLE = (I32, I64, F32, F64)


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
    check_signature(function)
    if not function.body.has_one_block:
        raise function.plain_error("a kernel needs a body of one block")
    ops = function.body.entry.without_terminator()
    for op in ops:
        if not (isinstance(op, linalg.StructuredOp) or _computes_scalars(op)):
            raise op.plain_error(f"a kernel can hold only Linalg ops and scalar arithmetic, not '{op.name}'")
        if isinstance(op, linalg.StructuredOp) and not all(map(is_effect_free, op.payload)):
            raise op.plain_error(f"cannot run '{op.name}' in a kernel: its body has effects")
    return [op for op in ops if isinstance(op, linalg.StructuredOp)]


def check_signature(function: func.Func) -> None:
    if function.result_types:
        raise function.plain_error("a kernel cannot return values").hint("write the result to a memref argument")
    for position, type in enumerate(function.argument_types):
        if problem := _argument_problem(type):
            loc = function.loc if function.is_external else function.body.arguments[position].loc
            raise error_at(loc, f"argument {position} of a kernel cannot be '{type}': {problem}")


def _computes_scalars(op: Op) -> bool:
    if isinstance(op, memref.Dim):
        return constant_integer(op.index) in range(memref.type_of(op.source).rank)
    return op.dialect in ("arith", "math") and not any(is_buffer(t) or is_tensor(t) for t in types_of(op.results))


def _argument_problem(type: Type) -> str | None:
    if not isinstance(type, MemRefType):
        return None if type in (*_STORABLE, INDEX) else "it must be a ranked memref, an index, i32, i64, f32 or f64"
    if type.element not in _STORABLE:
        return "its elements must be i32, i64, f32 or f64"
    if type.strided is None or type.memory_space not in (None, spirv.StorageClassAttr("StorageBuffer")):
        return "it must be strided, and in a storage buffer"
    return "its indices would not fit 32 bits" if type.element_count > MOST_ITEMS else None


def parallel_loops(op: linalg.StructuredOp) -> list[int]:
    """Those whose iterations touch different elements of what the op writes, if different arguments do not overlap."""
    accesses = list(zip(op.operands, op.maps, strict=True))
    written = dict(accesses[op.input_count :])
    if any(written.get(value, map) != map for value, map in accesses):
        return []
    declared = [loop for loop, iterator in enumerate(op.iterators) if iterator == linalg.PARALLEL]
    return [loop for loop in declared if all(loop in map.dim_positions for map in op.destination_maps)]


def loop_iterations(op: linalg.StructuredOp) -> int:
    """How many iterations of loops one point of `op` may take; `MOST_ITERATIONS` if that is too many, or unknown."""
    assert op.block
    between_ops = sum(iterations_of(each) for each in op.block if not isinstance(each, linalg.StructuredOp))
    return min(1 + between_ops + iterations_of(op), MOST_ITERATIONS)


def iterations_of(op: Op) -> int:
    """The test that ends a loop counts as one more."""
    if isinstance(op, arith.RemF):
        return remainder_steps(op.result.type) + 1
    inside = sum(iterations_of(inner) for region in op.regions for block in region for inner in block)
    if not isinstance(op, scf.For):
        return MOST_ITERATIONS if isinstance(op, scf.While) else inside
    lower, upper, step = map(constant_integer, (op.lower_bound, op.upper_bound, op.step))
    if lower is None or upper is None or step is None or step <= 0 or (op.unsigned and min(lower, upper) < 0):
        return MOST_ITERATIONS
    return (max(upper - lower, 0) // step + 2) * (1 + inside)


def _accumulates(op: linalg.StructuredOp) -> bool:
    """Whether all the terms of an output update one element, which nothing else reads."""
    reduced = [AffineDim(loop) for loop in range(len(op.iterators)) if loop not in parallel_loops(op)]
    if not reduced or len(op.destinations) != 1 or op.destinations[0] in op.input_values:
        return False
    return not any(part in reduced for index in op.destination_maps[0].results for part in index.walk())


def match_reduction(op: linalg.StructuredOp) -> Reduction | None:
    """None unless the op has one output, whose terms may be combined in any grouping."""
    if not _accumulates(op):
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
