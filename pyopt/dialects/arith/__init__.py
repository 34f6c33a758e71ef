"""The arith dialect: integer and floating-point operations on scalars, vectors and tensors."""

from pyopt.dialects.arith.arithmetic import *
from pyopt.dialects.arith.attributes import *
from pyopt.dialects.arith.casts import *
from pyopt.dialects.arith.constants import *
from pyopt.dialects.arith.constants import materialize_constant
from pyopt.ir.dialect import Dialect

Dialect("arith", constant=materialize_constant)
