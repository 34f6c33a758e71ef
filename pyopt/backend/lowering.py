"""Lowers a program for the back end."""

from __future__ import annotations

import os
from typing import NamedTuple

from pyopt.conversions.threads.dispatch import dispatch_on_threads
from pyopt.ir.core import Op
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass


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


def lower(module: Op, settings: Settings) -> None:
    options = f"threads={settings.threads} fast-math={settings.fast_math}"
    PassManager().run(Pipeline(ANY_OP, [make_pass("lower-to-llvm", options)]), module)
    # A module that came already lowered may still have workers to dispatch.
    dispatch_on_threads(module)
