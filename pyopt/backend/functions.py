"""Makes the functions of a module callable from Python."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.backend.calling import can_be_called
from pyopt.backend.codegen.processes import run_in_helper
from pyopt.backend.host_values import Owners, is_supported, passing_of
from pyopt.backend.hosting.support import FIRST_SLOT, FUNCTION_FIELD, frame_type
from pyopt.backend.images import Image, build_image
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower, offload_kernels
from pyopt.backend.ownership import Holdings, Ownership
from pyopt.conversions.to_llvm.func import BARE_POINTERS
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import Type
from pyopt.passes.manager import Instrumentation

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload


class Signature(NamedTuple):
    inputs: Sequence[Type]
    results: Sequence[Type]
    holdings: Holdings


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
    callables = [lowered[name] for name, each in functions.items() if isinstance(each, Signature)]
    supplied = offload.imports if offload else {}
    image = build_image(
        module, callables, settings.opt_level, supplied=supplied, libraries=libraries, run=run_in_helper
    )
    return Program(image, functions, is_confined), offload


def load_functions(
    program: Program, libraries: Sequence[ctypes.CDLL], offload: Offload | None = None
) -> dict[str, Callable[..., Any]]:
    code = LoadedModule(program.image, offload, libraries=libraries, frees_on_failure=program.is_confined)
    return {
        name: _refusal(name, each) if isinstance(each, str) else _caller(code, name, each)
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


def _caller(code: LoadedModule, name: str, signature: Signature) -> Callable[..., Any]:
    """All that does not depend on the arguments is worked out here, since a small kernel takes less than its call."""
    kept_arguments, kept_results, _ = signature.holdings
    inputs = [passing_of(type, code, is_kept=at in kept_arguments) for at, type in enumerate(signature.inputs)]
    outputs = [passing_of(type, code, is_kept=at in kept_results) for at, type in enumerate(signature.results)]
    written = struct.Struct(f"<{FUNCTION_FIELD}{''.join(each.format for each in inputs)}")
    read = struct.Struct(f"<{written.size}x{''.join(each.format for each in outputs)}")
    new_frame, address, unprepared = frame_type(read.size - FIRST_SLOT), code.address_of(name), list(outputs)

    def call(*values: Any) -> Any:
        """None, the one result, or a tuple of them."""
        if len(values) != len(inputs):
            raise TypeError(f"{name} takes {len(inputs)} arguments, but got {len(values)}")
        arguments: Owners = {}
        fields: list[object] = []
        for position, value in enumerate(values):
            try:
                fields += inputs[position].fields_of(value, arguments)
            except (TypeError, ValueError) as problem:
                kind = TypeError if isinstance(problem, TypeError) else ValueError
                raise kind(f"argument {position} of {name} is a {signature.inputs[position]}: {problem}") from None
        if unprepared:
            for output in outputs:
                output.prepare_result()
            unprepared.clear()
        frame = new_frame()
        written.pack_into(frame, 0, address, *fields)
        if code.enter(frame):
            code.raise_failure(frame)
        if not outputs:
            return None
        returned = iter(read.unpack_from(frame))
        if len(outputs) == 1:
            return outputs[0].value_of(returned, arguments, {})
        results: Owners = {}
        return tuple([output.value_of(returned, arguments, results) for output in outputs])

    call.__name__ = call.__qualname__ = name
    return call
