"""The func dialect: functions and calls."""

from pyopt.dialects.func.ops import *
from pyopt.dialects.func.ops import materialize_constant
from pyopt.ir.dialect import Dialect

Dialect("func", constant=materialize_constant, rewrites=("pyopt.dialects.func.patterns",))
