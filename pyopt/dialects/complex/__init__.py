"""The complex dialect: complex numbers."""

from pyopt.dialects.complex.ops import *
from pyopt.dialects.complex.ops import materialize_constant
from pyopt.ir.dialect import Dialect

Dialect("complex", constant=materialize_constant, rewrites=("pyopt.dialects.complex.rewrites",))
