"""Finds what a program declares and does not define: in the libraries that were named, the runtime or the process."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from pyopt.backend import runtime
from pyopt.backend.hosting.support import FOR_THE_PROGRAM, FROM_THE_LINKER
from pyopt.dialects import llvm
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.symbols import SymbolTables, symbol_references

# The code generator calls these libraries for wide integers, half floats, math functions, thread-locals and atomics.
_SUPPORT_LIBRARIES = ("libm.so.6", "libgcc_s.so.1", "libatomic.so.1")
_BUILT_IN_LIBRARIES = (
    "libmlir_runner_utils",
    "libmlir_c_runner_utils",
    "libmlir_float16_utils",
    "libmlir_async_runtime",
)


@cache
def load_support_libraries() -> None:
    for name in _SUPPORT_LIBRARIES:
        with suppress(OSError):
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL)


def load_libraries(paths: Sequence[str]) -> list[ctypes.CDLL]:
    """Those of MLIR's runner need not exist, since their functions are built in."""
    libraries = []
    for path in paths:
        exists = os.path.exists(path)
        try:
            libraries.append(ctypes.CDLL(os.path.abspath(path) if exists else path, ctypes.RTLD_GLOBAL))
        except OSError as problem:
            if exists or not os.path.basename(path).startswith(_BUILT_IN_LIBRARIES):
                raise error_at(UNKNOWN_LOCATION, f"cannot load shared library: {problem}") from None
    return libraries


def find_in_libraries(names: Sequence[str], libraries: Sequence[ctypes.CDLL]) -> dict[str, int]:
    """The address of each function, in the first of the libraries that has it."""
    return {name: address for each in reversed(libraries) for name in names if (address := _address_in(each, name))}


def give_storage_to_private_globals(root: Op, libraries: Sequence[ctypes.CDLL] = ()) -> None:
    """A private `memref.global` without a value is the program's own, unless one of the libraries has it."""
    for variable in root.find_all(llvm.Global):
        is_private = variable.is_external and variable.visibility != "public"
        if is_private and not any(_address_in(library, variable.sym_name) for library in libraries):
            variable.linkage = "private"


def check_resolvable(root: Op, imported: Collection[str]) -> None:
    symbols, process = SymbolTables(), ctypes.CDLL(None)
    supplied = {*imported, *FOR_THE_PROGRAM, *FROM_THE_LINKER}
    checked: set[Op | None] = set()
    for user in root.walk():
        for reference in symbol_references(user) if isinstance(user, llvm.FunctionCall | llvm.AddressOf) else ():
            symbol, name = symbols.lookup(user, reference), reference.root
            if symbol in checked or not _is_needed_from_outside(symbol):
                continue
            checked.add(symbol)
            if not (
                name in supplied or name.startswith("llvm.") or runtime.provides(name) or _address_in(process, name)
            ):
                error = error_at(user.loc, f"unresolved symbol '{name}'")
                raise error.hint("define it, or name a library that does with -shared-libs")


def _address_in(library: ctypes.CDLL, name: str) -> int | None:
    try:
        return ctypes.cast(library[name], ctypes.c_void_p).value
    except (AttributeError, ValueError):
        return None


def _is_needed_from_outside(symbol: Op | None) -> bool:
    if isinstance(symbol, llvm.Global):
        return symbol.linkage == "external" and symbol.is_external
    return isinstance(symbol, llvm.Func) and symbol.is_external and symbol.linkage == "external"
