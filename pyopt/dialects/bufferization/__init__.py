"""The bufferization dialect: the seams between tensors and buffers."""

from pyopt.dialects.bufferization.attributes import *
from pyopt.dialects.bufferization.attributes import verify_discardable, verify_parameter
from pyopt.dialects.bufferization.ops import *
from pyopt.ir.dialect import Dialect

__all__ = ["AllocTensor", "Clone", "Dealloc", "DeallocTensor", "MaterializeInDestination", "ToBuffer", "ToTensor"]

Dialect(
    "bufferization",
    rewrites=("pyopt.dialects.bufferization.rewrites",),
    verify_attribute=verify_discardable,
    verify_parameter=verify_parameter,
    interfaces={"bufferization": "pyopt.transforms.bufferize.models.seams", "shapes": f"{__name__}.results"},
)
