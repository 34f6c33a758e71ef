"""The canonical forms of func ops."""

from __future__ import annotations

from pyopt.dialects.func.ops import Call, CallIndirect
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import types_of
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@canonical(CallIndirect)
def call_known_function(op: CallIndirect, rewriter: Rewriter) -> bool:
    """call_indirect (constant @f)(x)  ->  call @f(x)"""
    callee = constant_of(op.callee)
    if not isinstance(callee, SymbolRefAttr):
        return False
    rewriter.replace_with(op, Call(callee.root, op.arguments, types_of(op.outputs)))
    return True
