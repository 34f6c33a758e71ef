"""The index dialect: arithmetic on values as wide as a pointer."""

from pyopt.dialects.index.ops import *
from pyopt.dialects.index.ops import materialize_constant
from pyopt.ir.dialect import Dialect

Dialect("index", constant=materialize_constant, rewrites=("pyopt.dialects.index.rewrites",))
