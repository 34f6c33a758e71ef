"""The bufferization dialect: the seams between tensors and buffers."""

from pyopt.dialects.bufferization.ops import *
from pyopt.dialects.bufferization.ops import verify_discardable
from pyopt.ir.dialect import Dialect

Dialect("bufferization", rewrites=("pyopt.dialects.bufferization.rewrites",), verify_attribute=verify_discardable)
