"""Makes the functions of a module callable from Python."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.backend.calling import can_be_called, trampoline_name
from pyopt.backend.codegen.processes import run_in_helper
from pyopt.backend.host_values import Owners, is_supported, passing_of
from pyopt.backend.hosting.support import FIRST_SLOT, FUNCTION_FIELD, frame_type
from pyopt.backend.images import Image, build_image
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower, offload_kernels
from pyopt.backend.ownership import Ownership
from pyopt.backend.shortcuts import Shortcut, Signature, facts_of, has_shortcut, shortcut_name
from pyopt.conversions.to_llvm.func import BARE_POINTERS
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_name
from pyopt.passes.manager import Instrumentation

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload


class Program(NamedTuple):
    image: Image
    #: For each public function, its signature or else why Python cannot call it.
    functions: Mapping[str, Signature | str]
    #: See `Ownership`.
    is_confined: bool


def compile_program(
    module: Op,
    settings: Settings,
    target: str,
    libraries: Sequence[ctypes.CDLL] = (),
    watchers: Sequence[Instrumentation] = (),
) -> tuple[Program, Offload | None]:
    """Lowers `module` in place."""
    ownership = Ownership(module)
    is_confined = ownership.is_confined
    signatures = {
        symbol_name(op) or "": Signature(op.argument_types, op.result_types, ownership.of(op))
        for op in module.regions[0].entry
        if isinstance(op, FunctionLike) and not op.is_external and op.visibility == "public"
    }
    for op in module.regions[0].entry:
        if symbol_name(op) in signatures:
            # Python passes descriptors.
            op.set_attribute(BARE_POINTERS, None)
    offload = offload_kernels(module, target)
    lower(module, settings, watchers=watchers)
    lowered = {op.sym_name: op for op in module.regions[0].entry if isinstance(op, llvm.Func)}
    functions = {name: _obstacle(lowered.get(name), signature) or signature for name, signature in signatures.items()}
    callables = {name: each for name, each in functions.items() if isinstance(each, Signature)}
    image = build_image(
        module,
        [lowered[name] for name in callables],
        settings.opt_level,
        supplied=offload.imports if offload else {},
        libraries=libraries,
        run=run_in_helper,
        shortcuts={name: signature for name, signature in callables.items() if has_shortcut(signature)},
    )
    return Program(image, functions, is_confined), offload


def load_functions(
    program: Program, libraries: Sequence[ctypes.CDLL], offload: Offload | None = None
) -> dict[str, Callable[..., Any]]:
    code = LoadedModule(program.image, offload, libraries=libraries, frees_on_failure=program.is_confined)
    return {
        name: _refusal(name, each) if isinstance(each, str) else _Function(code, name, each)
        for name, each in program.functions.items()
    }


def _obstacle(lowered: llvm.Func | None, signature: Signature) -> str | None:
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
    """All that does not depend on the arguments is worked out once, since a small kernel takes less than its call."""

    def __init__(self, code: LoadedModule, name: str, signature: Signature) -> None:
        self.__name__, self._code, self._signature = name, code, signature
        inputs, results, (kept_arguments, kept_results, _) = signature
        self._inputs = [passing_of(type, code, is_kept=at in kept_arguments) for at, type in enumerate(inputs)]
        self._outputs = [passing_of(type, code, is_kept=at in kept_results) for at, type in enumerate(results)]
        self._written = struct.Struct(f"<{FUNCTION_FIELD}{''.join(each.format for each in self._inputs)}")
        self._read = struct.Struct(f"<{self._written.size}x{''.join(each.format for each in self._outputs)}")
        self._new_frame = frame_type(self._read.size - FIRST_SLOT)
        self._address = code.address_of(trampoline_name(name))
        #: Both are set by the first call, which may have to import NumPy.
        self._facts: tuple[object, ...] | None = None
        self._shortcut: Callable[..., Any] | None = None

    def __call__(self, *values: Any) -> Any:
        """None, the one result, or a tuple of them."""
        if len(values) != len(self._inputs):
            raise TypeError(f"{self.__name__} takes {len(self._inputs)} arguments, but got {len(values)}")
        frame = self._new_frame()
        outcome = self._shortcut(frame, self._facts, values) if self._shortcut else NotImplemented
        if outcome is not NotImplemented and outcome is not ...:
            return outcome
        # A result may lie in an argument, so their owners are needed either way.
        arguments: Owners = {}
        fields = self._fields_of(values, arguments)
        if outcome is NotImplemented:
            if self._facts is None:
                self._prepare()
            self._written.pack_into(frame, 0, self._address, *fields)
            self._code.enter(frame)
        self._code.raise_any_failure(frame)
        returned = iter(self._read.unpack_from(frame))
        buffers: Owners = {}
        results = [output.value_of(returned, arguments, buffers) for output in self._outputs]
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def _fields_of(self, values: Sequence[Any], arguments: Owners) -> list[object]:
        fields: list[object] = []
        for position, value in enumerate(values):
            try:
                fields += self._inputs[position].fields_of(value, arguments)
            except (TypeError, ValueError) as problem:
                kind = TypeError if isinstance(problem, TypeError) else ValueError
                type = self._signature.inputs[position]
                raise kind(f"argument {position} of {self.__name__} is a {type}: {problem}") from None
        return fields

    def _prepare(self) -> None:
        for output in self._outputs:
            output.prepare_result()
        self._facts = facts_of(self._signature) if has_shortcut(self._signature) else ()
        if self._facts:
            self._shortcut = Shortcut(self._code.address_of(shortcut_name(self.__name__)))
