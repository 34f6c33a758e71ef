"""Lowers a program for the back end."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.backend.codegen.compiler import DEBUGGED
from pyopt.backend.codegen.job import Machine
from pyopt.backend.codegen.targets import host_machine, vector_unit
from pyopt.conversions.to_llvm.guards import CHECKED, GUARDED
from pyopt.conversions.to_llvm.standard import finish_llvm
from pyopt.dialects.llvm.attributes.target import TARGET_TRIPLE
from pyopt.ir.attributes import UNIT, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.verifier import verify
from pyopt.passes.manager import Instrumentation, PassManager
from pyopt.passes.pipeline import ANY_OP, Pass, Pipeline, make_pass

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload


class Settings(NamedTuple):
    opt_level: int
    #: 0 leaves the count to the machine on which the code runs.
    threads: int
    fast_math: bool
    #: Whether sizes are checked, and a failure is reported to the host instead of ending the process.
    guarded: bool = False
    #: Whether each access to memory is checked.
    checked: bool = False
    #: Whether the code has debug information: the program's own, or else the lines of its source.
    debug_info: bool = False


def processor_count() -> int:
    """How many processors this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def offload_kernels(module: Op, target: str) -> Offload | None:
    """For the target `vulkan`, move the module's kernels to the device."""
    if target == "cpu":
        return None
    from pyopt.backend.vulkan.offload import Offload

    return Offload(module)


class _Verifying(Instrumentation):
    """Verifies around the conversion to LLVM. After every pass, that would take a quarter of the time."""

    def before_pass(self, step: Pass, op: Op) -> None:
        if step.info.name == "convert-std-to-llvm":
            verify(op)

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self.before_pass(step, op)


def lower(
    module: Op, settings: Settings, machine: Machine | None = None, watchers: Sequence[Instrumentation] = ()
) -> None:
    """By default for this machine."""
    machine = machine or host_machine()
    module.set_attribute(TARGET_TRIPLE, StringAttr(machine.triple))
    module.set_attribute(GUARDED, UNIT if settings.guarded else None)
    module.set_attribute(CHECKED, UNIT if settings.checked else None)
    vector_bits, registers = vector_unit(machine)
    options = (
        f"threads={settings.threads} fast-math={settings.fast_math} optimize={settings.opt_level > 1} "
        f"vector-bits={vector_bits} registers={registers} "
        f"check-sizes={settings.guarded} check-views={settings.checked}"
    )
    PassManager(verify_each=False, instrumentations=[_Verifying(), *watchers]).run(
        Pipeline(ANY_OP, [make_pass("lower-to-llvm", options)]), module
    )
    # A module that came already lowered has met no pass.
    finish_llvm(module)
    if settings.debug_info:
        from pyopt.transforms.llvm.debug_scopes import add_debug_scopes

        module.set_attribute(DEBUGGED, UNIT)
        add_debug_scopes(module, "LineTablesOnly", os.getcwd())
