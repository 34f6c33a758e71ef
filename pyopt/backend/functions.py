"""Makes the functions of a module callable from Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyopt.backend.calling import can_be_called
from pyopt.backend.host_values import Call, is_supported
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower, offload_kernels
from pyopt.conversions.to_llvm.func import BARE_POINTERS
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import Type


def compile_functions(module: Op, settings: Settings, target: str) -> dict[str, Callable[..., Any]]:
    """Lowers `module` in place."""
    signatures = {
        symbol_name(op) or "": (op.argument_types, op.result_types)
        for op in module.regions[0].entry
        if isinstance(op, FunctionLike) and not op.is_external and op.visibility == "public"
    }
    for op in module.regions[0].entry:
        if symbol_name(op) in signatures:
            # Python passes descriptors.
            op.set_attribute(BARE_POINTERS, None)
    offload = offload_kernels(module, target)
    lower(module, settings)
    callables = {
        op.sym_name: op
        for op in module.regions[0].entry
        if isinstance(op, llvm.Func) and op.sym_name in signatures and _is_callable(op, *signatures[op.sym_name])
    }
    code = LoadedModule(module, list(callables.values()), settings.opt_level, offload)
    return {
        name: _Function(code, callables[name], *signature) if name in callables else _refusal(name, *signature)
        for name, signature in signatures.items()
    }


def _is_callable(lowered: llvm.Func, inputs: Sequence[Type], results: Sequence[Type]) -> bool:
    return all(map(is_supported, (*inputs, *results))) and can_be_called(lowered)


def _refusal(name: str, inputs: Sequence[Type], results: Sequence[Type]) -> Callable[..., Any]:
    culprit = next((type for type in (*inputs, *results) if not is_supported(type)), "its signature")

    def refuse(*arguments: object) -> None:
        raise TypeError(f"{name} cannot be called from Python, which has no value for {culprit}")

    return refuse


class _Function:
    def __init__(
        self, code: LoadedModule, function: llvm.Func, inputs: Sequence[Type], results: Sequence[Type]
    ) -> None:
        self.__name__ = function.sym_name
        self._code = code
        self._entry = code.function(function)
        self._inputs, self._results = inputs, results

    def __call__(self, *arguments: Any) -> Any:
        """None, the one result, or a tuple of them."""
        if len(arguments) != len(self._inputs):
            raise TypeError(f"{self.__name__} takes {len(self._inputs)} arguments, but got {len(arguments)}")
        call, words = Call(), []
        for position, (value, type) in enumerate(zip(arguments, self._inputs, strict=True)):
            try:
                words += call.words_of(value, type)
            except (TypeError, ValueError) as problem:
                kind = TypeError if isinstance(problem, TypeError) else ValueError
                raise kind(f"argument {position} of {self.__name__} is a {type}: {problem}") from None
        returned = iter(self._entry(words))
        results = tuple([call.value_of(returned, type, self._code) for type in self._results])
        return results if len(results) > 1 else next(iter(results), None)
