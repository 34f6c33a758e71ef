"""The folds of the builtin ops."""

from __future__ import annotations

from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import types_of
from pyopt.rewrite.folding import Constants, Folded, folds


@folds(UnrealizedCast)
def cast_round_trip(op: UnrealizedCast, constants: Constants) -> Folded:
    """cast(x : A to A)  ->  x,  and  cast(cast(x : A to B) : B to A)  ->  x"""
    wanted = types_of(op.outputs)
    if types_of(op.inputs) == wanted:
        return op.inputs
    first = op.inputs[0].defined_by(UnrealizedCast) if op.inputs else None
    if first and first.outputs == op.inputs and types_of(first.inputs) == wanted:
        return first.inputs
    return None
