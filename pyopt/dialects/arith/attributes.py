"""The flags and enumerations of arith."""

from __future__ import annotations

from pyopt.ir.declare.enums import FlagsAttr, IntegerEnum
from pyopt.ir.types import I32


class FastMathAttr(FlagsAttr, name="arith.fastmath"):
    cases = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    all_name = "fast"
    separator = ","
    summary = "Floating point fast math flags"
    cpp_name = "::mlir::arith::FastMathFlags"


class OverflowAttr(FlagsAttr, name="arith.overflow"):
    cases = ("nsw", "nuw")
    summary = "Integer overflow arith flags"
    cpp_name = "::mlir::arith::IntegerOverflowFlags"


FASTMATH = FastMathAttr.kind()
OVERFLOW = OverflowAttr.kind()
INTEGER_PREDICATE = IntegerEnum("eq ne slt sle sgt sge ult ule ugt uge".split())
FLOAT_PREDICATE = IntegerEnum("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split())
ROUNDING_MODE = IntegerEnum(
    "to_nearest_even downward upward toward_zero to_nearest_away".split(), "Floating point rounding mode", I32
)
ATOMIC_KIND = IntegerEnum(
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori".split()
)
#: The atomic kinds for floats. Of the others, "assign" takes any number and the rest integers.
FLOAT_KINDS = frozenset("addf maximumf maxnumf minimumf minnumf mulf".split())
