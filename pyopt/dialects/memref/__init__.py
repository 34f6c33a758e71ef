"""The memref dialect: allocating, viewing and accessing buffers."""

from pyopt.dialects import arith
from pyopt.dialects.memref.access import *
from pyopt.dialects.memref.allocation import *
from pyopt.dialects.memref.layouts import *
from pyopt.dialects.memref.queries import *
from pyopt.dialects.memref.reshapes import *
from pyopt.dialects.memref.views import *
from pyopt.ir.dialect import Dialect

Dialect(
    "memref",
    constant=arith.materialize_constant,
    rewrites=(f"{__name__}.folds", f"{__name__}.patterns", f"{__name__}.view_patterns"),
)
