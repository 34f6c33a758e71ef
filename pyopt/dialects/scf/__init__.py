"""The scf dialect: structured control flow."""

from pyopt.dialects import arith
from pyopt.dialects.scf.branches import *
from pyopt.dialects.scf.loops import *
from pyopt.dialects.scf.parallel import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Condition", "ExecuteRegion", "For", "Forall", "If", "InParallel", "IndexSwitch", "Parallel", "Reduce",
    "ReduceReturn", "While", "Yield",
]  # fmt: skip

Dialect(
    "scf",
    constant=arith.materialize_constant,
    rewrites=(f"{__name__}.branch_patterns", f"{__name__}.loop_patterns", f"{__name__}.parallel_patterns"),
    interfaces={"bufferization": "pyopt.transforms.bufferize.models.control_flow", "slots": f"{__name__}.slots"},
)
