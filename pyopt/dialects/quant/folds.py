"""The fold of the quant dialect's casts."""

from __future__ import annotations

from pyopt.dialects.quant.ops import Cast, Dequantize, Quantize, StorageCast
from pyopt.rewrite.folding import Constants, Folded, folds

_INVERSES: dict[type[Cast], type[Cast]] = {Quantize: Dequantize, Dequantize: Quantize, StorageCast: StorageCast}


@folds(Cast)
def cast_and_back(op: Cast, constants: Constants) -> Folded:
    """cast(inverse(x))  ->  x"""
    inner = op.input.defined_by(_INVERSES[type(op)])
    return inner.input if inner and inner.input.type is op.result.type else None
