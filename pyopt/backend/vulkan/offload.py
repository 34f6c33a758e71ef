"""Lets the host's code call kernels: each kernel's body becomes a call back into Python, which dispatches it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from pyopt.backend.failures import RunError
from pyopt.backend.vulkan.kernel import Argument, Kernel, SteppedKernel, WholeKernel
from pyopt.backend.vulkan.launches import Caller, connect_launches
from pyopt.backend.vulkan.tensors import launch_tensor_ops
from pyopt.backend.vulkan.views import View
from pyopt.conversions.to_llvm.wrappers import C_PREFIX, request_c_wrappers
from pyopt.conversions.to_spirv.linalg import convert_kernel
from pyopt.conversions.to_spirv.matching import check_signature, structured_ops
from pyopt.conversions.to_spirv.plan import STEPS, WORKGROUP_COUNT, steps_of
from pyopt.dialects import arith, cf, func, gpu, spirv
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I1, I32, I64, INDEX, FloatType, FunctionType, IntegerType, NumberType, Type
from pyopt.rewrite.builder import Builder

#: More would bury the error.
_MOST_REASONS = 5


class Offload:
    """Changes `module` so that its kernels run on the device.

    Those are its launches, the Linalg ops of a program on tensors, and marked functions. Without any of them, every
    function that can be a kernel is one.
    """

    def __init__(self, module: Op) -> None:
        #: The address of each function that the host's code needs.
        self.imports: dict[str, int] = {}
        self._callbacks: list[object] = []
        self._failures: list[BaseException] = []
        launch_tensor_ops(module)
        has_launches = bool(module.find_all(gpu.Launcher))
        if has_launches:
            connect_launches(module, self.declare)
        for function in _marked_kernels(module) or ([] if has_launches else _possible_kernels(module)):
            if not function.is_external:
                visibility = function.visibility
                convert_kernel(function, steps_only=True)
                function.set_visibility(visibility)
            self._connect(function, _take_kernel(function))

    def raise_failure(self) -> None:
        """An exception cannot pass through native code, so it waits until that has returned."""
        if self._failures:
            first = self._failures[0]
            self._failures.clear()
            raise first

    def declare(self, caller: Op, types: Sequence[Type], run: Callable[[Sequence[Any]], None]) -> Caller:
        """Make `run` a function of the module. It gets a scalar's bits, and a pointer to a memref's descriptor."""
        module = next(op for op in caller.ancestors() if op.symbol_table)
        name = SymbolTables().unused_name(module, f"pyopt.dispatch.{len(self._callbacks)}")
        self._callbacks.append(callback := _callback(run, types, caller.loc, self._failures))
        self.imports[C_PREFIX + name] = ctypes.cast(callback, ctypes.c_void_p).value or 0
        signature = FunctionType(tuple(map(_bits_type, types)), (I32,))
        declaration = module.regions[0].entry.insert(func.Func(name, signature, Region(), "private"))
        declaration.loc = caller.loc
        request_c_wrappers(declaration)

        def call(b: Builder, values: Sequence[Value]) -> None:
            status = b.emit(func.Call(name, [_as_bits(b, value) for value in values], [I32]))
            b.insert(cf.Assert(b.emit(arith.TruncI(status, I1)), "the kernel failed on the Vulkan device"))

        return call

    def _connect(self, function: func.Func, kernel: Kernel) -> None:
        """Give the declaration a body, which ends the host's call if the kernel fails."""
        b, types = Builder(function.loc), function.argument_types
        call = self.declare(function, types, lambda passed: kernel.run(list(map(_argument, passed, types))))
        # Promises such as `llvm.noalias` were about the body that is gone.
        function.arg_attrs = None
        call(b, b.add_block(function.body, types).arguments)
        b.insert(func.Return())


def _callback(
    run: Callable[[Sequence[Any]], None], types: Sequence[Type], loc: Location, failures: list[BaseException]
) -> Any:
    """A C function that calls `run`, and gives 1 or else adds to `failures`."""

    def dispatch(*arguments: Any) -> int:
        try:
            run(arguments)
        except RunError as failure:
            for diagnostic in failure.diagnostic, *failure.diagnostic.notes:
                diagnostic.loc = loc if diagnostic.loc is UNKNOWN_LOCATION else diagnostic.loc
            failures.append(failure)
        except BaseException as interruption:
            failures.append(interruption)
        else:
            return 1
        return 0

    return ctypes.CFUNCTYPE(ctypes.c_int32, *map(_c_type, types))(dispatch)


def _is_converted(function: func.Func) -> bool:
    return function.is_external and (STEPS in function.attributes or WORKGROUP_COUNT in function.attributes)


def _marked_kernels(module: Op) -> list[func.Func]:
    functions = module.find_all(func.Func)
    marked = [function for function in functions if spirv.ENTRY_POINT_ABI in function.attributes]
    for function in marked:
        structured_ops(function)
    return [*marked, *filter(_is_converted, functions)]


def _possible_kernels(module: Op) -> list[func.Func]:
    functions, chosen = module.find_all(func.Func), list[func.Func]()
    reasons = []
    for function in functions:
        if any(op.dialect == "linalg" for op in function.walk()):
            try:
                chosen += [function] if structured_ops(function) else []
            except CompileError as refusal:
                reasons.append((function.sym_name, refusal.diagnostics[0]))
    if chosen:
        return chosen
    error = module.plain_error("there is no kernel to run on Vulkan: a function of Linalg ops on its memref arguments")
    for name, reason in reasons[:_MOST_REASONS]:
        error.hint(f"'{name}' cannot be one: {reason.message}", reason.loc)
    raise error


def _take_kernel(declaration: func.Func) -> Kernel:
    """Its `spirv.module` leaves the program."""
    check_signature(declaration)
    steps, count = steps_of(declaration), declaration.attributes.get(WORKGROUP_COUNT)
    module = _module_of(declaration, steps[0].each_output if steps else declaration.sym_name)
    if steps is not None:
        kernel: Kernel = SteppedKernel(declaration, module, steps)
    elif isinstance(count, IntegerAttr):
        kernel = WholeKernel(declaration, module, count.value)
    else:
        raise declaration.plain_error(f"'{WORKGROUP_COUNT}' must be an integer")
    module.erase()
    declaration.set_attribute(STEPS, None)
    declaration.set_attribute(WORKGROUP_COUNT, None)
    return kernel


def _module_of(declaration: func.Func, entry_point: str) -> spirv.Module:
    assert declaration.block
    symbols = SymbolTables()
    for op in declaration.block:
        if isinstance(op, spirv.Module) and symbols.lookup(op, entry_point):
            return op
    # That of a function which does nothing.
    if isinstance(declaration.previous, spirv.Module) and not declaration.previous.find_all(spirv.Func):
        return declaration.previous
    raise declaration.plain_error(f"no 'spirv.module' beside this kernel has the entry point '{entry_point}'")


def _bits_type(type: Type) -> Type:
    """A float travels as an integer, since Python's would not keep each NaN."""
    return (I64 if type.bits > 32 else I32) if isinstance(type, NumberType) else type


def _as_bits(b: Builder, value: Value) -> Value:
    type = _bits_type(value.type)
    if isinstance(value.type, FloatType):
        value = b.emit(arith.Bitcast(value, IntegerType(value.type.bits)))
    return (
        value if value.type is type else b.emit((arith.IndexCast if value.type is INDEX else arith.ExtUI)(value, type))
    )


def _c_type(type: Type) -> Any:
    if isinstance(type, MemRefType):
        return ctypes.POINTER(ctypes.c_int64)
    return ctypes.c_int32 if _bits_type(type) is I32 else ctypes.c_int64


def _argument(passed: Any, type: Type) -> Argument:
    if not isinstance(type, MemRefType):
        return int(passed)
    _, aligned, offset, *extents = passed[: 3 + 2 * type.rank]
    sizes, strides, width = extents[: type.rank], extents[type.rank :], arith.element_bits(type) // 8
    steps = [stride if size > 1 else 0 for size, stride in zip(sizes, strides, strict=True)]
    return View(aligned + offset * width, width, tuple(sizes), tuple(steps))
