"""The function with which a program starts, and how its result is shown."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pyopt.backend.codegen.job import Machine
from pyopt.backend.failures import RunError
from pyopt.backend.images import build_image
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower, offload_kernels
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.attributes import to_signed
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import F32, F64, I32, I64, FloatType, IntegerType, Type
from pyopt.passes.progress import Progress

if TYPE_CHECKING:
    from pyopt.backend.profiling import Profile

_RESULT_TYPES: dict[str, Type] = {"i32": I32, "i64": I64, "f32": F32, "f64": F64}


@contextmanager
def run_entry(
    module: Op,
    name: str,
    stated_result: str | None,
    settings: Settings,
    target: str,
    libraries: Sequence[ctypes.CDLL],
    *,
    machine: Machine | None = None,
    on_compiled: Callable[[bytes], None] | None = None,
    profile: Profile | None = None,
) -> Iterator[str]:
    """Compile `module`, call the function, and give its result as text. Destructors run when that has been shown.

    `on_compiled` is shown the object file before any of it runs.
    """
    _find_entry(module, name)
    with Progress(is_compiling=True) as progress:
        offload = offload_kernels(module, target)
        watchers = [progress, profile] if profile else [progress]
        # A kernel that fails has to end the call.
        lower(module, settings._replace(guarded=True) if offload else settings, machine, watchers)
        function = _find_entry(module, name)
        assert isinstance(function, llvm.Func)
        shown = _check_result(function, stated_result)
        supplied = (offload.imports if offload else {}) | (profile.imports if profile else {})
        image = build_image(
            module, [function], settings.opt_level, supplied=supplied, libraries=libraries, machine=machine
        )
    if on_compiled:
        on_compiled(image.code)
    try:
        code = LoadedModule(image, offload, libraries=libraries, supplied=supplied, debugged=settings.debug_info)
        results = code.function(function)([])
    except RunError as failure:
        raise CompileError(failure.diagnostic) from None
    yield "" if shown is llvm.VOID else _result_text(results[0], shown)
    code.run_destructors()


def _find_entry(module: Op, name: str) -> FunctionLike:
    function = SymbolTables().lookup(module, name)
    if not isinstance(function, FunctionLike) or function.is_external:
        defined = [symbol_name(op) for op in module.find_all(FunctionLike) if not (op.is_external or op.argument_types)]
        error = error_at(module.loc, f"entry point '{name}' not found")
        raise error.hint(f"choose one with -e: {', '.join(map(str, defined))}") if defined else error
    if function.argument_types:
        raise error_at(function.loc, f"entry point '{name}' cannot take arguments")
    return function


def _check_result(function: llvm.Func, stated: str | None) -> Type:
    """The type of the result to show: the function's own, unless `-entry-point-result` said otherwise."""
    actual = function.function_type.result
    if stated and stated != "void" and _RESULT_TYPES[stated] is not actual:
        error = error_at(function.loc, f"only single {stated} function result supported")
        raise error.hint(f"'{function.sym_name}' returns '{actual}'; without -entry-point-result that is inferred")
    if stated is None and not (actual is llvm.VOID or isinstance(actual, IntegerType | FloatType)):
        error = error_at(function.loc, f"cannot print the result of '{function.sym_name}': it is not one number")
        raise error.hint("print it in the program, and pass -entry-point-result=void")
    return llvm.VOID if stated == "void" else actual


def _result_text(bits: int, type: Type) -> str:
    """As mlir-runner prints it."""
    if isinstance(type, FloatType):
        return f"{type.format.to_float(bits & (1 << type.bits) - 1):e}\n"
    assert isinstance(type, IntegerType)
    return f"{bits & 1 if type.width == 1 else to_signed(bits, type.width)}\n"
