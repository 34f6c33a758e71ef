"""Whether a later form of a function still takes and gives what the first one did."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.backend.calling import scalars_of
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, StridedLayout, TensorType, contiguous_strides
from pyopt.ir.types import I64, INDEX, FloatType, FunctionType, IntegerType, Type


def keeps_signature(function: FunctionLike, first: FunctionType) -> bool:
    """Bufferization and lowering change types in known ways. Any other change is one of behaviour."""
    if isinstance(function, llvm.Func):
        return _is_lowered_form(function, first)
    inputs, results = function.argument_types, function.result_types
    if (len(inputs), len(results)) != (len(first.inputs), len(first.results)):
        return False
    pairs = zip((*first.inputs, *first.results), (*inputs, *results), strict=True)
    return all(_holds_the_same(*pair) for pair in pairs) and all(map(_admits_layout, first.inputs, inputs))


def _holds_the_same(old: Type, new: Type) -> bool:
    if isinstance(old, ShapedType) and isinstance(new, MemRefType | TensorType):
        return (old.shape, old.element) == (new.shape, new.element)
    return old is new


def _layout_of(type: ShapedType) -> StridedLayout | None:
    return type.strided if isinstance(type, MemRefType) else StridedLayout(contiguous_strides(type.shape))


def _admits_layout(old: Type, new: Type) -> bool:
    """Whether every argument that `old` takes also suits `new`."""
    if not (isinstance(old, ShapedType) and isinstance(new, ShapedType)):
        return True
    if not (isinstance(new, MemRefType) and new.layout):
        return not (isinstance(old, MemRefType) and old.layout) or (
            old.is_static and _layout_of(old) is _layout_of(new)
        )
    given, wanted = _layout_of(old), new.strided
    if given is None or wanted is None:
        return False
    entries = zip((given.offset, *given.strides), (wanted.offset, *wanted.strides), strict=True)
    return all(required in (DYNAMIC, actual) for actual, required in entries)


def _is_lowered_form(function: llvm.Func, first: FunctionType) -> bool:
    inputs = list(function.argument_types)
    results = [type for type, _ in scalars_of(function.function_type.result)]
    return any(
        inputs == _lowered(first.inputs, is_bare) and results == _lowered(first.results, is_bare)
        for is_bare in (False, True)
    )


def _lowered(types: Sequence[Type], has_bare_pointers: bool) -> list[Type]:
    scalars: list[Type] = []
    for type in types:
        if not isinstance(type, ShapedType):
            scalars.append(_lowered_number(type))
        elif has_bare_pointers and type.is_static:
            scalars.append(llvm.PTR)
        else:
            scalars += [llvm.PTR, llvm.PTR, *[I64] * (1 + 2 * type.rank)]
    return scalars


def _lowered_number(type: Type) -> Type:
    """LLVM has no index, no signedness, and no floats of eight bits or fewer."""
    if isinstance(type, IntegerType) or (isinstance(type, FloatType) and type.bits <= 8):
        return IntegerType(type.bits)
    return I64 if type is INDEX else type
