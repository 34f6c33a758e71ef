"""Lowers a program for the back end."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from pyopt.backend.native import host_features
from pyopt.conversions.to_llvm.standard import dispatch_workers
from pyopt.ir.core import Op
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload

_VECTOR_UNITS = {"+avx512f": (512, 32), "+avx": (256, 16), "+neon": (128, 32)}


class Settings(NamedTuple):
    opt_level: int
    #: 0 leaves the count to the machine on which the code runs.
    threads: int
    fast_math: bool
    #: Whether the code is for this machine's processor.
    is_host: bool = True


def processor_count() -> int:
    """How many processors this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _host_vector_unit() -> tuple[int, int]:
    """The width and the number of this processor's vector registers."""
    features = host_features().split(",")
    return next((unit for feature, unit in _VECTOR_UNITS.items() if feature in features), (128, 16))


def offload_kernels(module: Op, target: str) -> Offload | None:
    """For the target `vulkan`, move the module's kernels to the device."""
    if target == "cpu":
        return None
    from pyopt.backend.vulkan.offload import Offload

    return Offload(module)


def lower(module: Op, settings: Settings) -> None:
    options = f"threads={settings.threads} fast-math={settings.fast_math} optimize={settings.opt_level > 1}"
    if settings.is_host:
        options += " vector-bits={} registers={}".format(*_host_vector_unit())
    PassManager().run(Pipeline(ANY_OP, [make_pass("lower-to-llvm", options)]), module)
    # A module that came already lowered may still have workers to dispatch.
    dispatch_workers(module)
