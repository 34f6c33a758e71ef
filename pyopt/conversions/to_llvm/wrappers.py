"""C wrappers: `_mlir_ciface_NAME` takes each memref as a pointer to its descriptor.

If the function returns a struct (a descriptor, or several results), the wrapper stores it through a first argument.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

from pyopt.conversions.to_llvm.representations import Descriptor
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import one_result
from pyopt.conversions.to_llvm.unranked import Unranked
from pyopt.dialects import func, llvm
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.attributes import UNIT, Attribute, DictionaryAttr
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass

C_INTERFACE = "llvm.emit_c_interface"
C_PREFIX = "_mlir_ciface_"


@declare_pass("llvm-request-c-wrappers", title="LLVMRequestCWrappersPass", anchor="func.func")
def request_c_wrappers(function: Op) -> None:
    """Ask for a C wrapper of every function."""
    function.set_attribute(C_INTERFACE, UNIT)


def _c_type(b: LLVMRewriter, type: Type) -> Type:
    return Descriptor.llvm_type(b.types, type) if isinstance(type, MemRefType) else b.types[type]


def _c_result(b: LLVMRewriter, types: Sequence[Type]) -> Type:
    return one_result([_c_type(b, type) for type in types])


def add_wrapper(
    original: func.Func, lowered: llvm.Func, attributes: Mapping[str, Attribute], bare: bool, b: LLVMRewriter
) -> None:
    """Define the wrapper of a function that has a body; for a declaration, make the function call its wrapper."""
    if lowered.function_type.is_variadic:
        raise original.plain_error("C interface for variadic functions is not supported yet.")
    result = _c_result(b, original.result_types)
    by_pointer = isinstance(result, llvm.StructType)
    inputs = [llvm.PTR] * by_pointer + [llvm.PTR if is_buffer(t) else b.types[t] for t in original.argument_types]
    # The attributes of a memref speak of its elements, not of its descriptor.
    described = zip(original.argument_types, original.argument_attributes, strict=True)
    argument_attributes = [DictionaryAttr() if is_buffer(t) and b.options.complete else each for t, each in described]
    wrapper = llvm.Func(
        C_PREFIX + original.sym_name,
        llvm.FuncType(llvm.VOID if by_pointer else result, tuple(inputs)),
        Region(),
        unless_all_empty([DictionaryAttr()] * by_pointer + argument_attributes),
        None if by_pointer else original.res_attrs,
        sym_visibility=lowered.sym_visibility,
    )
    b.insert(wrapper.with_attributes(attributes))
    if lowered.is_external:
        lowered.linkage = "private"
        _call_wrapper(original, lowered, wrapper, bare, b)
    else:
        _call_function(original, lowered, wrapper, bare, b)


def _call_function(original: func.Func, lowered: llvm.Func, wrapper: llvm.Func, bare: bool, b: LLVMRewriter) -> None:
    given = b.add_block(wrapper.body, wrapper.argument_types).arguments
    by_pointer = len(given) > len(original.argument_types)
    arguments: list[Value] = []
    for type, argument in zip(original.argument_types, given[by_pointer:], strict=True):
        value = b.load(_c_type(b, type), argument) if is_buffer(type) else argument
        if isinstance(type, MemRefType):
            arguments += Descriptor(b, type, value).held_as(b.types.passed_as(type, bare)).unpack()
        else:
            arguments += b.to_arguments(type, value, bare)
    returned = next(iter(b.insert(llvm.Call.to(lowered, arguments)).results), None)
    if returned and by_pointer:
        b.store(_convert_results(b, original.result_types, returned, bare, to_c=True), given[0])
    b.insert(llvm.Return(None if by_pointer else returned))


def _call_wrapper(original: func.Func, lowered: llvm.Func, wrapper: llvm.Func, bare: bool, b: LLVMRewriter) -> None:
    given = iter(b.add_block(lowered.body, lowered.argument_types).arguments)
    result = _c_result(b, original.result_types)
    by_pointer = isinstance(result, llvm.StructType)
    arguments = [b.emit(llvm.Alloca(result, b.index(1)))] if by_pointer else []
    for type in original.argument_types:
        parts: list[Value] = list(islice(given, len(b.types.argument_types(type, bare))))
        if isinstance(type, MemRefType):
            parts = [b.types.passed_as(type, bare).pack(b, type, parts).held_as(Descriptor).value]
        elif is_buffer(type):
            parts = [Unranked.pack(b, *parts)]
        arguments.append(b.spill(parts[0], b.index(1)) if is_buffer(type) else parts[0])
    returned: Value | None = next(iter(b.insert(llvm.Call.to(wrapper, arguments)).results), None)
    if by_pointer:
        returned = _convert_results(b, original.result_types, b.load(result, arguments[0]), bare, to_c=False)
    b.insert(llvm.Return(returned))


def _convert_results(b: LLVMRewriter, types: Sequence[Type], returned: Value, bare: bool, *, to_c: bool) -> Value:
    """Turn the memrefs among a function's results into descriptors, or back."""
    c_result, own_result = _c_result(b, types), b.types.result_type(types, bare)
    if c_result is own_result:
        return returned
    values = list(b.unpack_results([returned], len(types)))
    for position, type in enumerate(types):
        if isinstance(type, MemRefType):
            own = b.types.passed_as(type, bare)
            source, target = (own, Descriptor) if to_c else (Descriptor, own)
            values[position] = source(b, type, values[position]).held_as(target).value
    return b.struct(c_result if to_c else own_result, values) if len(values) > 1 else values[0]
