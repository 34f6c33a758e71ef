"""Loads compiled code into this process, with ORC: MCJIT would link a missing symbol silently and crash later."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

import llvmlite.binding as binding

from pyopt.backend import runtime
from pyopt.backend.calling import call_with_slots, result_count, trampoline, trampoline_name
from pyopt.backend.huge_pages import use_huge_pages
from pyopt.backend.native import Target, compile_module
from pyopt.dialects import llvm
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.symbols import SymbolTables, symbol_references

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload

# The code generator calls these libraries for wide integers, half floats and math functions.
_SUPPORT_LIBRARIES = ("libm.so.6", "libgcc_s.so.1")
_BUILT_IN_LIBRARIES = ("libmlir_runner_utils", "libmlir_c_runner_utils", "libmlir_float16_utils")
_library_numbers = count()
_flush_c_output = ctypes.CDLL(None).fflush


def load_libraries(paths: Sequence[str]) -> None:
    """Make the symbols of these libraries visible. Those of MLIR's runner are built in, so they are skipped."""
    for path in paths:
        if not os.path.basename(path).startswith(_BUILT_IN_LIBRARIES):
            try:
                ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else path, ctypes.RTLD_GLOBAL)
            except OSError as problem:
                raise error_at(UNKNOWN_LOCATION, f"cannot load shared library: {problem}") from None


class LoadedModule:
    """The code stays loaded for as long as this object lives. `offload` supplies the calls to kernels."""

    def __init__(
        self, root: Op, functions: Sequence[llvm.Func], opt_level: int, offload: Offload | None = None
    ) -> None:
        for library in _SUPPORT_LIBRARIES:
            with suppress(OSError):
                ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
        self._offload, imports = offload, offload.imports if offload else {}
        _check_resolvable(root, imports)
        machine = Target(opt_level).machine()
        module = compile_module(root, machine, opt_level, "".join(map(trampoline, functions)), is_closed=True)
        use_huge_pages(module)
        builder = binding.JITLibraryBuilder().add_object_img(machine.emit_object(module)).add_current_process()
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for function in functions:
            builder.export_symbol(trampoline_name(function.sym_name))
        self._jit = binding.create_lljit_compiler(suppress_errors=True, use_jit_link=True)
        try:
            self._library: Any = builder.link(self._jit, f"module{next(_library_numbers)}")
        except RuntimeError as problem:
            raise error_at(root.loc, f"cannot link the program: {problem}") from None

    def function(self, function: llvm.Func) -> Callable[[Iterable[int]], list[int]]:
        """It takes and gives the bits of each scalar, and lets other Python threads run meanwhile."""
        entry = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._library[trampoline_name(function.sym_name)])
        count = result_count(function)

        def call(words: Iterable[int]) -> list[int]:
            results = call_with_slots(entry, words, count)
            _flush_c_output(None)
            if self._offload:
                self._offload.raise_failure()
            return results

        return call


def _check_resolvable(root: Op, imports: Mapping[str, int]) -> None:
    symbols, process = SymbolTables(), ctypes.CDLL(None)
    checked: set[Op | None] = set()
    for user in root.walk():
        for reference in symbol_references(user) if isinstance(user, llvm.FunctionCall | llvm.AddressOf) else ():
            symbol, name = symbols.lookup(user, reference), reference.root
            if symbol in checked or not _is_needed_from_outside(symbol):
                continue
            checked.add(symbol)
            if not (
                name in imports or name.startswith("llvm.") or runtime.provides(name) or _has_symbol(process, name)
            ):
                error = error_at(user.loc, f"unresolved symbol '{name}'")
                raise error.hint("define it, or name a library that does with -shared-libs")


def _has_symbol(library: ctypes.CDLL, name: str) -> bool:
    try:
        library[name]
    except (AttributeError, ValueError):
        return False
    return True


def _is_needed_from_outside(symbol: Op | None) -> bool:
    if isinstance(symbol, llvm.Global):
        return symbol.linkage == "external" and symbol.value is None and symbol.initializer.is_empty
    return isinstance(symbol, llvm.Func) and symbol.is_external and symbol.linkage == "external"
