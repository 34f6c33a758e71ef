"""Which values may stand for the dimensions and the symbols of a map.

A symbol stays the same throughout an affine scope. A dimension is a symbol, an induction variable of an affine
loop, or an affine function of dimensions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import memref
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX
from pyopt.support.read_only import memo

#: The values on which a verdict depends: none if it is yes, None if it is no.
Conditions = Sequence[Value] | None


class AffineLoop(LoopLike):
    """A loop whose induction variables are dimensions."""


class IndexFunction(Op):
    """An op whose results are dimensions if its operands are."""

    pure = True


def is_top_level(value: Value) -> bool:
    """Whether it is defined directly in an affine scope."""
    owner = value.block and value.block.parent
    return bool(owner and owner.affine_scope)


def _is_induction_variable(value: Value) -> bool:
    owner = value.block and value.block.parent
    return value.op is None and isinstance(owner, AffineLoop) and value in owner.induction_variables


def _holds(value: Value, conditions_of: Callable[[Value], Conditions], verdicts: dict[Value, bool]) -> bool:
    pending = [value]
    waiting: set[Value] = set()
    while pending:
        if (current := pending[-1]) in verdicts:
            pending.pop()
            continue
        conditions = conditions_of(current)
        undecided = [each for each in conditions or () if each not in verdicts]
        if undecided and current not in waiting:
            waiting.add(current)
            pending += undecided
        else:
            # What is still undecided the second time depends on itself.
            verdicts[current] = conditions is not None and all(map(verdicts.get, conditions))
    return verdicts[value]


class Scope:
    """The affine scope around an op. It remembers its verdicts, so make a new one when the IR has changed."""

    def __init__(self, op: Op) -> None:
        while (parent := op.parent) and not parent.affine_scope:
            op = parent
        self._regions: list[Region] = []
        region = op.region if parent else None
        while region:
            self._regions.append(region)
            region = None if region.op and region.op.isolated else region.parent
        self._symbols: dict[Value, bool] = memo(("affine symbols", op.region))
        self._dims: dict[Value, bool] = memo(("affine dimensions", op.region))

    def is_symbol(self, value: Value) -> bool:
        return _holds(value, self._symbol_conditions, self._symbols)

    def is_dim(self, value: Value) -> bool:
        return _holds(value, self._dim_conditions, self._dims)

    def _symbol_conditions(self, value: Value) -> Conditions:
        if value.type is not INDEX:
            return None
        op, block = value.op, value.block
        if (block and block.region in self._regions) or isinstance(op, ConstantLike):
            return ()
        if isinstance(op, DimLike):
            return _size_conditions(op)
        return op.operands if op and is_effect_free(op) and op.is_speculatable() else None

    def _dim_conditions(self, value: Value) -> Conditions:
        if value.type is INDEX and (_is_induction_variable(value) or self.is_symbol(value)):
            return ()
        return value.op.operands if isinstance(value.op, IndexFunction) else None


def is_symbol(value: Value) -> bool:
    """Whether it is a symbol where it is defined."""
    return value.type is INDEX and (is_top_level(value) or (value.op is not None and Scope(value.op).is_symbol(value)))


def is_dim(value: Value) -> bool:
    if value.op:
        return Scope(value.op).is_dim(value)
    return value.type is INDEX and (is_top_level(value) or _is_induction_variable(value))


def _size_conditions(query: DimLike) -> Conditions:
    source = query.source
    if is_top_level(source):
        return ()
    while (cast := source.defined_by(memref.Cast)) and isinstance(cast.source.type, MemRefType):
        source = cast.source
    maker, dim = source.op, query.known_dim
    if dim is None or not isinstance(maker, memref.Alloc | memref.View | memref.SubView):
        return None
    sizes = maker.result_sizes if isinstance(maker, memref.SubView) else maker.sizes
    size = sizes[dim]
    return () if isinstance(size, int) else (size,)


def verify_inputs(op: Op, values: Sequence[Value], dim_count: int) -> None:
    """Check the values that stand for the dimensions, and then the symbols, of a map."""
    doubtful = [
        (position, value)
        for position, value in enumerate(values)
        if value.type is not INDEX
        or not (is_top_level(value) or (position < dim_count and _is_induction_variable(value)))
    ]
    if not doubtful:
        return
    scope = Scope(op)
    for position, value in doubtful:
        if position < dim_count and not scope.is_dim(value):
            raise op.error("operand cannot be used as a dimension id").hint(
                "a dimension is an induction variable of an affine loop, a symbol, or an affine function of those",
                value.loc,
            )
        if position >= dim_count and not scope.is_symbol(value):
            raise op.error("operand cannot be used as a symbol").hint(
                "a symbol must not change inside the function's loops", value.loc
            )
