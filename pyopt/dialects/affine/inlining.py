"""Inlining must leave the dimensions and symbols of affine ops valid."""

from __future__ import annotations

from pyopt.dialects import affine
from pyopt.dialects.affine.validity import IndexFunction, Scope
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.inlining import InliningLimits
from pyopt.ir.core import Op, Value
from pyopt.ir.types import INDEX


@implements("affine")
class _Limits(InliningLimits[Op]):
    def can_move_to(self, call: CallLike) -> bool:
        host = call.parent
        return bool(host and (host.affine_scope or host.dialect == "affine"))

    def can_host(self, call: CallLike, callee: FunctionLike) -> bool:
        """What stood at the top of the callee was a symbol for that reason alone, and now need not be one."""
        body = callee.function_body
        if not body.has_one_block or any(op.regions for op in body.entry):
            return False
        scope = Scope(call)
        passed: dict[Value, Value] = dict(zip(body.arguments, call.call_operands, strict=True))
        symbols = {argument for argument, value in passed.items() if scope.is_symbol(value)}
        dims = {argument for argument, value in passed.items() if scope.is_dim(value)}
        for op in body.entry:
            if not _stays_valid(op, dims, symbols):
                return False
            indices = [result for result in op.results if result.type is INDEX]
            if is_effect_free(op) and op.is_speculatable() and symbols.issuperset(op.operands):
                symbols.update(indices)
                dims.update(indices)
            elif isinstance(op, IndexFunction) and dims.issuperset(op.operands):
                dims.update(indices)
        return True


def _stays_valid(op: Op, dims: set[Value], symbols: set[Value]) -> bool:
    """Like MLIR, this refuses subscripts that the callee computes, and any other op with an effect."""
    if isinstance(op, affine.Access):
        split = op.map.dim_count
        is_given = all(value.op is None or isinstance(value.op, ConstantLike) for value in op.inputs)
        return is_given and dims.issuperset(op.inputs[:split]) and symbols.issuperset(op.inputs[split:])
    if isinstance(op, affine.Apply):
        return all(value in symbols or value not in dims for value in op.inputs[op.map.dim_count :])
    return is_effect_free(op)
