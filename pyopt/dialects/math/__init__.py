"""The math dialect: functions beyond basic arithmetic."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.math.ops import *
from pyopt.ir.dialect import Dialect

Dialect("math", constant=materialize_constant, rewrites=("pyopt.dialects.math.folds",))
