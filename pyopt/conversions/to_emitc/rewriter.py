"""What types become in C, and the steps that the patterns share."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import emitc
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX, IntegerType, Type
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.targets import TypeConverter


class CTypes(TypeConverter):
    """With `sizes`, index becomes size_t. With `arrays`, a plain memref becomes an array."""

    def __init__(self, *, sizes: bool = False, arrays: bool = False) -> None:
        self._sizes, self._arrays = sizes, arrays

    def convert(self, type: Type) -> Type | None:
        if type is INDEX and self._sizes:
            return emitc.SIZE_T
        if isinstance(type, MemRefType) and self._arrays:
            element = self.element_of(type)
            return emitc.ArrayType(type.shape, element) if element and type.shape else None
        return type if emitc.is_supported(type) else None

    def element_of(self, memref: MemRefType) -> Type | None:
        """None unless its elements lie as C lays them out."""
        element = self.convert(memref.element)
        is_plain = memref.layout is None and all(size > 0 for size in memref.shape)
        return element if is_plain and element and emitc.is_array_element(element) else None

    def assignable(self, types: Sequence[Type]) -> list[Type] | None:
        """What `types` become, if a variable can hold each."""
        found = [each for each in map(self.convert, types) if each and not isinstance(each, emitc.ArrayType)]
        return found if len(found) == len(types) and all(map(emitc.is_supported, found)) else None


class SameTypes(CTypes):
    """Leaves every type, for a later pass to convert."""

    def convert(self, type: Type) -> Type:
        return type


def with_sign(type: Type, *, unsigned: bool) -> Type:
    """The integer type of the same width that C takes as signed, or as unsigned."""
    if isinstance(type, IntegerType) and (type.signedness == "u") != unsigned:
        return IntegerType(type.width, "u" if unsigned else "s")
    if type in emitc.POINTER_WIDE and (type is emitc.SIZE_T) != unsigned:
        return emitc.SIZE_T if unsigned else emitc.PTRDIFF_T
    return type


class CRewriter(ConversionRewriter[CTypes]):
    def cast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.emit(emitc.Cast(value, type))

    def operands_as(self, values: Sequence[Value], type: Type) -> list[Value]:
        return [self.cast(self.converted(value), type) for value in values]

    def integer(self, number: int, type: Type) -> Value:
        return self.emit(emitc.Constant(IntegerAttr(number, type if isinstance(type, IntegerType) else INDEX), type))

    def variables(self, types: Sequence[Type]) -> list[Value]:
        return [self.emit(emitc.Variable(emitc.UNINITIALIZED, emitc.LValueType(type))) for type in types]

    def load_all(self, variables: Sequence[Value]) -> list[Value]:
        return [self.emit(emitc.Load(variable)) for variable in variables]

    def assign_all(self, variables: Sequence[Value], values: Sequence[Value]) -> None:
        for variable, value in zip(variables, values, strict=True):
            self.insert(emitc.Assign(variable, self.converted(value)))
