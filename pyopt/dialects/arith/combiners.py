"""The arith ops with which a reduction may combine values in any order."""

from __future__ import annotations

import math

from pyopt.dialects import arith
from pyopt.ir.attributes import Attribute, FloatAttr
from pyopt.ir.core import Op
from pyopt.ir.types import FloatType, NumberType, Type

#: By the name that vector's and other dialects' combining kinds give them: the integer op and the float op.
COMBINERS: dict[str, tuple[type[arith.IntBinary] | None, type[arith.FloatBinary] | None]] = {
    "add": (arith.AddI, arith.AddF),
    "mul": (arith.MulI, arith.MulF),
    "and": (arith.AndI, None),
    "or": (arith.OrI, None),
    "xor": (arith.XorI, None),
    "minsi": (arith.MinSI, None),
    "minui": (arith.MinUI, None),
    "maxsi": (arith.MaxSI, None),
    "maxui": (arith.MaxUI, None),
    "minnumf": (None, arith.MinNumF),
    "maxnumf": (None, arith.MaxNumF),
    "minimumf": (None, arith.MinimumF),
    "maximumf": (None, arith.MaximumF),
}
_KINDS: dict[type[Op], str] = {op: kind for kind, ops in COMBINERS.items() for op in ops if op}


def combining_kind(op: Op) -> str | None:
    return _KINDS.get(type(op))


def combiner_for(kind: str, type: Type) -> type[arith.IntBinary | arith.FloatBinary]:
    """`kind` must suit the elements of `type`."""
    combiner = COMBINERS[kind][isinstance(type.scalar, FloatType)]
    assert combiner
    return combiner


def atomic_kind(kind: str, type: Type) -> str:
    """The name that atomic ops and `affine.parallel` have for it."""
    if isinstance(type.scalar, FloatType):
        return kind if kind.endswith("f") else f"{kind}f"
    return kind.removesuffix("i") if kind.startswith(("min", "max")) else f"{kind}i"


def neutral_of(kind: str, type: Type) -> Attribute:
    """The value that leaves any other as it is, or a splat of it."""
    lowest = 1 << arith.element_bits(type) >> 1
    value = {
        "add": -0.0,
        "mul": 1,
        "and": -1,
        "or": 0,
        "xor": 0,
        "minsi": lowest - 1,
        "minui": -1,
        "maxsi": lowest,
        "maxui": 0,
        "minnumf": math.nan,
        "maxnumf": math.nan,
        "minimumf": math.inf,
        "maximumf": -math.inf,
    }[kind]
    if kind == "maxnumf" and isinstance(type, FloatType):
        return FloatAttr(type.format.nan() | type.format.sign_bit, type)  # MLIR's has the sign of an infinity.
    return arith.number_of(value, type)


def starting_value(kind: str, type: Type) -> Attribute:
    """As `neutral_of`, but a sum of floats starts from +0, as in MLIR's text."""
    return arith.number_of(0, type) if kind == "add" else neutral_of(kind, type)


def neutral_element(op: Op) -> Attribute | None:
    """The neutral element of a scalar combiner; None for any other op."""
    kind = combining_kind(op)
    if not kind or not isinstance(type := op.results[0].type, NumberType):
        return None
    if isinstance(op, arith.FloatBinary) and isinstance(type, FloatType) and kind.startswith(("min", "max")):
        # An operand that the op's flags rule out would make its result poison.
        if "nnan" in op.fastmath:
            kind = f"{kind[:3]}imumf"
        if "ninf" in op.fastmath and kind.endswith("imumf"):
            return FloatAttr(type.format.largest | (type.format.sign_bit if kind == "maximumf" else 0), type)
    return neutral_of(kind, type)
