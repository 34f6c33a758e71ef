"""The quant dialect: integers that stand for real numbers, and casts between the two."""

from pyopt.dialects.quant.ops import *
from pyopt.dialects.quant.types import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "AnyQuantized", "Calibrated", "Dequantize", "PerAxis", "Quantize", "QuantizedType", "Storage", "StorageCast",
    "SubChannel", "Uniform",
]  # fmt: skip

Dialect("quant", rewrites=(f"{__name__}.folds",))
