"""Compiles a module of the LLVM dialect, with the runner functions that it calls, and explains LLVM's failures."""

from __future__ import annotations

import ctypes
import re
import sys
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from pyopt.backend import runtime
from pyopt.backend.codegen.job import Form, InvalidIRError, Job, Machine, respell
from pyopt.backend.codegen.linking import compile_with_clang
from pyopt.backend.codegen.processes import Outcome, Runner, run_in_child
from pyopt.backend.llvm_ir import Purpose, export_module
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at, report

#: Marks a module whose code is to have debug information.
DEBUGGED = "pyopt.debugged"
_NO_ASSEMBLER = "we don't have an asm parser for this target"


class Additions(NamedTuple):
    """What code needs beside its own to run inside this process, where nothing calls its functions by name."""

    #: LLVM IR that may refer to the module's symbols.
    appended: str
    #: A module of LLVM IR, and its functions that only the program calls.
    library: str
    hidden: tuple[str, ...]
    allocator: str
    #: Symbols that the process supplies, even if they are runner functions.
    imported: Collection[str]


def llvm_ir(root: Op) -> str:
    """The LLVM dialect as LLVM itself prints it."""
    text: str = _value_of(run_in_child(partial(respell, export_module(root, "show"))), root)
    return text


def compile_module(
    root: Op,
    machine: Machine,
    opt_level: int,
    form: Form,
    additions: Additions | None = None,
    run: Runner = run_in_child,
) -> bytes:
    job = _job_for(root, machine, opt_level, form, additions)
    outcome = run(job.run)
    if outcome.value is None and _NO_ASSEMBLER in outcome.messages:
        optimized = _value_of(run(job._replace(form="llvm").run), root)
        return compile_with_clang(optimized, job, next(iter(root.find_all(llvm.InlineAsm)), root).loc)
    code: bytes = _value_of(outcome, root)
    return code


def _job_for(root: Op, machine: Machine, opt_level: int, form: Form, additions: Additions | None) -> Job:
    layout = root.attributes.get(DATA_LAYOUT)
    is_little_endian = layout.value.startswith("e") if isinstance(layout, StringAttr) else sys.byteorder == "little"
    purpose: Purpose = "debug" if DEBUGGED in root.attributes else "compile"
    ir = export_module(root, purpose, raw_data=is_little_endian and form == "obj", target_layout=machine.data_layout)
    functions = root.find_all(llvm.Func)
    defined = {function.sym_name for function in functions if not function.is_external}
    imported = additions.imported if additions else ()
    declared = [function.sym_name for function in functions if function.is_external]
    called = tuple(name for name in declared if runtime.provides(name) and name not in imported)
    support = tuple(name for name in runtime.BFLOAT_SUPPORT if "bfloat" in ir and name not in defined)
    libraries: tuple[str, ...] = (runtime.ir_for(called + support, root),) if called or support else ()
    # The code generator calls its support functions after the optimizer would have dropped internal ones.
    hidden = tuple(name for name in called if name not in support)
    if additions is None:
        return Job(ir, machine, opt_level, form, {}, libraries, hidden, "")
    # LLVM turns `llvm.pow` into a call of `powf`, which must not reach the program's function of that name.
    variables = [op.sym_name for op in root.find_all(llvm.Global) if not op.is_external]
    renamed = {name: f"program.{name}" for name in (*sorted(defined), *variables) if _is_library_name(name)}
    libraries += (additions.library,)
    hidden += additions.hidden
    return Job(ir + additions.appended, machine, opt_level, form, renamed, libraries, hidden, additions.allocator)


def _is_library_name(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and hasattr(ctypes.CDLL(None), name)


def _value_of(outcome: Outcome, root: Op) -> Any:
    if isinstance(outcome.value, InvalidIRError):
        raise error_at(root.loc, f"LLVM does not accept the translated module: {outcome.value}")
    if outcome.value is None:
        raise _failure(outcome.messages, root)
    if outcome.messages:
        lines = dict.fromkeys(outcome.messages.splitlines())
        report(Diagnostic("warning", root.loc, "LLVM says: " + "\n".join(lines), advisory=True))
    return outcome.value


def _failure(messages: str, root: Op) -> CompileError:
    reason = re.sub(r"^(LLVM ERROR|error): ", "", messages)
    return error_at(_culprit(messages, root).loc, f"LLVM cannot compile this: {reason}")


def _culprit(messages: str, root: Op) -> Op:
    """LLVM's messages have no location, but may quote a line of assembly or name a function."""
    if "inline asm" in messages or "constraint" in messages:
        quoted = {word for line in messages.splitlines()[1:] for word in line.split()}
        assemblies = root.find_all(llvm.InlineAsm)
        return max(assemblies, key=lambda op: len(quoted.intersection(op.assembly.split())), default=root)
    named = re.search(r"[Ii]n function:? '?(?:program\.)?([^\s']+)", messages)
    return next((op for op in root.find_all(llvm.Func) if named and op.sym_name == named[1]), root)
