"""The cf dialect: branches between blocks."""

from pyopt.dialects.cf.ops import *
from pyopt.ir.dialect import Dialect

__all__ = ["Assert", "Br", "CondBr", "Switch"]

Dialect(
    "cf",
    rewrites=("pyopt.dialects.cf.patterns",),
    interfaces={"bufferization": "pyopt.transforms.bufferize.models.control_flow"},
)
