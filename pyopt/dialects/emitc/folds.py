"""The folds of the emitc dialect."""

from __future__ import annotations

from pyopt.dialects.emitc import Cast, Expression
from pyopt.rewrite.folding import Constants, Folded, folds


@folds(Cast)
def cast_to_own_type(op: Cast, constants: Constants) -> Folded:
    """(t) x  ->  x, where x is a t. In an expression it stays: it may be the root, or undo C's promotion to int."""
    return op.source if op.source.type is op.result.type and not isinstance(op.parent, Expression) else None
