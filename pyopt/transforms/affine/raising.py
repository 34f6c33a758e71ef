"""`--affine-raise-from-memref`: a load or store whose subscripts are affine becomes an affine one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.affine.compose import MAX_COMPOSED_SIZE, InputList
from pyopt.dialects.affine.validity import Scope
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.affine.expr import AffineConstant, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("affine-raise-from-memref", title="RaiseMemrefDialect", anchor="func.func")
def raise_from_memref(root: Op) -> None:
    """Turn memref.load and memref.store into affine ones, where their subscripts allow."""
    for op in root.walk():
        if isinstance(op, memref.Load | memref.Store) and (place := _Raiser(op).subscripts(op.indices)):
            map, inputs = place
            if isinstance(op, memref.Load):
                Rewriter.preceding(op).replace_with(op, affine.Load.build(op.memref, inputs, map))
            else:
                Rewriter.preceding(op).replace_with(op, affine.Store.build(op.value, op.memref, inputs, map))


class _Raiser:
    def __init__(self, access: Op) -> None:
        self.scope, self.inputs = Scope(access), InputList()
        self.allowance = MAX_COMPOSED_SIZE

    def subscripts(self, indices: Sequence[Value]) -> tuple[AffineMap, list[Value]] | None:
        results = [expr for index in indices if (expr := self._expression(index))]
        return self.inputs.bind(AffineMap.identity(0), results) if len(results) == len(indices) else None

    def _expression(self, value: Value) -> AffineExpr | None:
        if (number := constant_integer(value)) is not None:
            return AffineConstant(number)
        self.allowance -= 2
        if isinstance(op := value.op, arith.AddI | arith.MulI) and self.allowance > 0:
            lhs, rhs = self._expression(op.lhs), self._expression(op.rhs)
            if lhs and rhs and isinstance(op, arith.AddI):
                return lhs + rhs
            if lhs and rhs:
                return lhs * rhs if lhs.is_symbolic or rhs.is_symbolic else None
        if not self.scope.is_dim(value):
            return None
        return self.inputs.add(value, symbol=self.scope.is_symbol(value), reuse=True)
