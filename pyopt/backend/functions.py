"""Makes the functions of a module callable from Python."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pyopt.backend.calling import can_be_called
from pyopt.backend.codegen.processes import run_in_helper
from pyopt.backend.host_values import Call, is_supported
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower, offload_kernels
from pyopt.backend.ownership import Holdings, Ownership
from pyopt.conversions.to_llvm.func import BARE_POINTERS
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import Type


class _Signature(NamedTuple):
    inputs: Sequence[Type]
    results: Sequence[Type]
    holdings: Holdings


def compile_functions(
    module: Op, settings: Settings, target: str, libraries: Sequence[ctypes.CDLL] = ()
) -> dict[str, Callable[..., Any]]:
    """Lowers `module` in place."""
    ownership = Ownership(module)
    is_confined = ownership.is_confined
    signatures = {
        symbol_name(op) or "": _Signature(op.argument_types, op.result_types, ownership.of(op))
        for op in module.regions[0].entry
        if isinstance(op, FunctionLike) and not op.is_external and op.visibility == "public"
    }
    for op in module.regions[0].entry:
        if symbol_name(op) in signatures:
            # Python passes descriptors.
            op.set_attribute(BARE_POINTERS, None)
    offload = offload_kernels(module, target)
    lower(module, settings)
    lowered = {op.sym_name: op for op in module.regions[0].entry if isinstance(op, llvm.Func)}
    obstacles = {name: _obstacle(lowered.get(name), signature) for name, signature in signatures.items()}
    callables = [lowered[name] for name, obstacle in obstacles.items() if not obstacle]
    code = LoadedModule(
        module,
        callables,
        settings.opt_level,
        offload,
        libraries=libraries,
        frees_on_failure=is_confined,
        run=run_in_helper,
    )
    return {
        name: _refusal(name, obstacle) if obstacle else _Function(code, lowered[name], signatures[name])
        for name, obstacle in obstacles.items()
    }


def _obstacle(lowered: llvm.Func | None, signature: _Signature) -> str | None:
    """Why Python cannot call it."""
    if culprit := next((type for type in (*signature.inputs, *signature.results) if not is_supported(type)), None):
        return f"which has no value for {culprit}"
    if not (lowered and can_be_called(lowered)):
        return "which has no value for its signature"
    if signature.holdings.dead_results:
        return f"since its result {min(signature.holdings.dead_results)} is a memref.alloca, which ends with the call"
    return None


def _refusal(name: str, obstacle: str) -> Callable[..., Any]:
    def refuse(*arguments: object) -> None:
        raise TypeError(f"{name} cannot be called from Python, {obstacle}")

    return refuse


class _Function:
    def __init__(self, code: LoadedModule, function: llvm.Func, signature: _Signature) -> None:
        self.__name__ = function.sym_name
        self._code = code
        self._entry = code.function(function)
        self._inputs, self._results, self._holdings = signature

    def __call__(self, *arguments: Any) -> Any:
        """None, the one result, or a tuple of them."""
        if len(arguments) != len(self._inputs):
            raise TypeError(f"{self.__name__} takes {len(self._inputs)} arguments, but got {len(arguments)}")
        call, words = Call(self._code), []
        for position, (value, type) in enumerate(zip(arguments, self._inputs, strict=True)):
            try:
                words += call.words_of(value, type, is_kept=position in self._holdings.kept_arguments)
            except (TypeError, ValueError) as problem:
                kind = TypeError if isinstance(problem, TypeError) else ValueError
                raise kind(f"argument {position} of {self.__name__} is a {type}: {problem}") from None
        returned, kept = iter(self._entry(words)), self._holdings.kept_results
        results = tuple([call.value_of(returned, type, is_kept=at in kept) for at, type in enumerate(self._results)])
        return results if len(results) > 1 else next(iter(results), None)
