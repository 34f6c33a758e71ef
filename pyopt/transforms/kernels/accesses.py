"""How a structured op's loops move through its operands, and whether its body can run on vectors."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith, linalg
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.affine.expr import AffineAdd, AffineDim, AffineExpr, AffineMul
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import IntegerType, NumberType


def uses_loop(expr: AffineExpr, loop: int) -> bool:
    return AffineDim(loop) in expr.walk()


def _step_of(expr: AffineExpr, loop: int) -> int | None:
    """How far one step of the loop moves the subscript, if that is always the same."""
    if isinstance(expr, AffineMul):
        return expr.rhs.constant if expr.lhs is AffineDim(loop) else None
    if not isinstance(expr, AffineAdd):
        return 1 if expr is AffineDim(loop) else None
    moving = [term for term in (expr.lhs, expr.rhs) if uses_loop(term, loop)]
    return _step_of(moving[0], loop) if len(moving) == 1 else None


class Access(NamedTuple):
    """An operand, and the map from the loops to its elements."""

    value: Value
    map: AffineMap

    def uses(self, loop: int | None) -> bool:
        return loop is not None and any(uses_loop(index, loop) for index in self.map.results)

    @property
    def row_dim(self) -> int | None:
        """A buffer's last dimension of more than one element, if its elements lie side by side."""
        type = self.value.type
        if not (isinstance(type, MemRefType) and type.rank and type.strided):
            return None
        dim = max((dim for dim, size in enumerate(type.shape) if size != 1), default=type.rank - 1)
        return dim if type.strided.strides[dim] == 1 else None

    def step_along(self, loop: int) -> int | None:
        """How many elements apart consecutive iterations are, if they stay in one row of a buffer."""
        moving = [dim for dim, index in enumerate(self.map.results) if uses_loop(index, loop)]
        return _step_of(self.map.results[moving[0]], loop) if moving == [self.row_dim] else None

    def is_contiguous_along(self, loop: int) -> bool:
        return self.step_along(loop) == 1


def accesses_of(op: linalg.StructuredOp) -> list[Access]:
    return list(map(Access, op.operands, op.maps))


def is_pointwise(op: linalg.StructuredOp) -> bool:
    """Whether it computes each element of its one output once, from its inputs alone."""
    has_one_output = len(op.destinations) == 1
    return has_one_output and op.is_all_parallel and op.maps[-1].is_permutation and not op.reads(op.input_count)


def only_moves_elements(op: linalg.StructuredOp) -> bool:
    """A copy, a transposition, a broadcast or a fill."""
    return is_pointwise(op) and not op.payload.terminator.previous


def can_vectorize(op: linalg.StructuredOp) -> bool:
    """The body also runs on padding, so nothing in it may trap."""
    body = op.payload.without_terminator()
    values = [*op.payload.arguments, *(value for inner in body for value in (*inner.operands, *inner.results))]
    is_safe = all((inner.elementwise or isinstance(inner, ConstantLike)) and inner.is_speculatable() for inner in body)
    if not (is_safe and all(isinstance(value.type, NumberType) for value in values)):
        return False
    if any(isinstance(value.type, IntegerType) and value.type.signedness for value in values):
        return False
    # In a vector, elements of any other width lie closer together than they do in a memref.
    return all(arith.element_bits(argument.type) in (8, 16, 32, 64) for argument in op.payload.arguments)
