"""The arith dialect: integer and floating-point operations on scalars, vectors and tensors."""

from pyopt.dialects.arith.arithmetic import *
from pyopt.dialects.arith.attributes import *
from pyopt.dialects.arith.casts import *
from pyopt.dialects.arith.constants import *
from pyopt.dialects.arith.constants import materialize_constant
from pyopt.ir.dialect import Dialect

_REWRITES = ("integer_folds", "float_folds", "cast_rewrites", "patterns")

Dialect("arith", constant=materialize_constant, rewrites=tuple(f"{__name__}.{module}" for module in _REWRITES))
