"""The func dialect: functions and calls."""

from pyopt.dialects.func.ops import *
from pyopt.dialects.func.ops import materialize_constant
from pyopt.ir.dialect import Dialect

__all__ = ["Call", "CallIndirect", "Constant", "Func", "Return"]

Dialect(
    "func",
    context_free=True,
    constant=materialize_constant,
    rewrites=("pyopt.dialects.func.patterns",),
    interfaces={"bufferization": "pyopt.transforms.bufferize.models.functions", "inlining": f"{__name__}.inlining"},
)
