"""Compiles a module of the LLVM dialect into all that this process needs to load it."""

from __future__ import annotations

import ctypes
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pyopt.backend.calling import trampoline, trampoline_name
from pyopt.backend.codegen.compiler import Additions, compile_module
from pyopt.backend.codegen.job import Machine
from pyopt.backend.codegen.processes import Runner, run_in_child
from pyopt.backend.codegen.targets import host_machine
from pyopt.backend.hosting import support
from pyopt.backend.hosting.guards import Site, add_guards
from pyopt.backend.hosting.loader import emulate_thread_locals, take_structors
from pyopt.backend.hosting.symbols import (
    check_resolvable,
    find_in_libraries,
    give_storage_to_private_globals,
    load_support_libraries,
)
from pyopt.backend.hosting.weights import take_weights
from pyopt.backend.shortcuts import Signature, shortcut_name, shortcuts_for
from pyopt.dialects import llvm
from pyopt.ir.core import Op
from pyopt.ir.locations import Location


class Image(NamedTuple):
    """It holds no address and no op, so another process can load it too."""

    #: An object file.
    code: bytes
    weights: Mapping[str, bytes | memoryview]
    #: The symbols that Python calls, and those that the shared libraries define.
    entries: Sequence[str]
    imports: Sequence[str]
    sites: Sequence[Site]
    loc: Location


def build_image(
    root: Op,
    functions: Sequence[llvm.Func],
    opt_level: int,
    *,
    supplied: Collection[str] = (),
    libraries: Sequence[ctypes.CDLL] = (),
    run: Runner = run_in_child,
    machine: Machine | None = None,
    shortcuts: Mapping[str, Signature] = {},
) -> Image:
    """Changes `root`. Whoever loads the image has to give the addresses of what is `supplied`."""
    load_support_libraries()
    imports = list(find_in_libraries([op.sym_name for op in root.find_all(llvm.Func) if op.is_external], libraries))
    give_storage_to_private_globals(root, libraries)
    check_resolvable(root, [*imports, *supplied])
    weights = take_weights(root)
    sites = add_guards(root)
    emulate_thread_locals(root)
    appended = take_structors(root) + "".join(map(trampoline, functions))
    library = support.CALLS + shortcuts_for(shortcuts)
    additions = Additions(appended, library, support.FOR_THE_PROGRAM, support.ALLOCATOR, {*imports, *supplied})
    code = compile_module(root, machine or host_machine(), opt_level, "obj", additions, run)
    entries = [*[trampoline_name(function.sym_name) for function in functions], *map(shortcut_name, shortcuts)]
    return Image(code, weights, entries, imports, sites, root.loc)
