"""The transform dialect: scripts that say how to transform other IR, the payload. `pyopt.schedules` runs them."""

from pyopt.dialects.transform import (  # noqa: F401 - each declares its ops
    control,
    functions,
    gpu,
    handles,
    loops,
    matching,
    memory,
    relayout,
    rewriting,
    structured,
    tiling,
)
from pyopt.ir.dialect import Dialect

__all__: list[str] = []

Dialect("transform", verify_attribute=control.verify_attribute)
