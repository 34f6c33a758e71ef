"""What builtin types become in SPIR-V, given what the target has."""

from __future__ import annotations

import operator
from dataclasses import dataclass

from pyopt.dialects import spirv
from pyopt.dialects.spirv.requirements import needs_of_type
from pyopt.ir.shaped import MemRefType, TensorType, UnrankedMemRefType, VectorType
from pyopt.ir.types import F32, I1, I8, I32, INDEX, ComplexType, FloatType, IntegerType, NumberType, Type
from pyopt.rewrite.targets import TypeConverter

_IMAGE_FORMATS = {
    "f16": "R16f",
    "f32": "R32f",
    "i16": "R16ui",
    "i32": "R32ui",
    "ui16": "R16ui",
    "ui32": "R32ui",
    "si16": "R16i",
    "si32": "R32i",
}


def storage_of(type: Type) -> str | None:
    space = type.memory_space if isinstance(type, MemRefType | UnrankedMemRefType) else None
    return space.value if isinstance(space, spirv.StorageClassAttr) else None


def byte_count(type: Type) -> int:
    """Of a number or a vector; 0 where that is no whole number."""
    if isinstance(type, ComplexType):
        return 2 * byte_count(type.element)
    if isinstance(type, VectorType):
        return type.element_count * byte_count(type.element)
    return type.bits // 8 if isinstance(type, NumberType) else 0


@dataclass(frozen=True)
class SPIRVTypes(TypeConverter):
    target: spirv.TargetAttr = spirv.LEAST_TARGET
    index: IntegerType = I32
    #: Whether a number that is narrower than the target's is held in 32 bits.
    widens: bool = True
    #: Whether a float of 8 bits is held in an integer.
    reinterprets: bool = True
    bool_bits: int = 8

    def offers(self, *needs: str) -> bool:
        return self.target.version.offers(*needs)

    def convert(self, type: Type) -> Type | None:
        if isinstance(type, spirv.SPIRVType):
            return type
        if isinstance(type, VectorType):
            return self._vector(type)
        if isinstance(type, ComplexType):
            return self._complex(type)
        if isinstance(type, TensorType):
            return self._tensor(type)
        if isinstance(type, MemRefType):
            return self._memref(type)
        return (
            self._stand_in(type)
            if type is INDEX or (isinstance(type, FloatType) and type.bits == 8)
            else self._scalar(type)
        )

    def _stand_in(self, type: Type) -> Type:
        is_byte_float = self.reinterprets and isinstance(type, FloatType) and type.bits == 8
        return self.index if type is INDEX else I8 if is_byte_float else type

    def _scalar(self, type: Type, storage: str = "") -> Type | None:
        if isinstance(type, IntegerType) and type.width in (2, 4):
            return IntegerType(32, type.signedness)
        if not spirv.is_scalar(type):
            return None
        if self.offers(*needs_of_type(type, storage)):
            return type
        if not self.widens or spirv.bit_count(type) > 32:
            return None
        return IntegerType(32, type.signedness) if isinstance(type, IntegerType) else F32

    def _vector(self, type: VectorType, storage: str = "") -> Type | None:
        type = type.with_element(self._stand_in(type.element))
        element = self._scalar(type.element, storage)
        if element is None or (type.rank <= 1 and type.element_count == 1 and not type.is_scalable):
            return element
        return type.with_element(element) if spirv.is_vector(type.with_element(element)) else None

    def _complex(self, type: ComplexType, storage: str = "") -> Type | None:
        return VectorType((2,), type.element) if self._scalar(type.element, storage) is type.element else None

    def _tensor(self, type: TensorType) -> Type | None:
        source = self._stand_in(type.element)
        if not (type.is_static and spirv.is_scalar(source) and source is not I1 and 0 < type.element_count < 1 << 32):
            return None
        element = self._scalar(source)
        return element and spirv.ArrayType(type.element_count, element)

    def _stored_element(self, type: Type, storage: str) -> tuple[Type | None, int]:
        """What the array holds, and the bits that one element of the memref takes in it."""
        if type is I1:
            return (self._scalar(I8, storage) if self.bool_bits == 8 else None), 8
        if isinstance(type, VectorType):
            return self._vector(type, storage), 8 * byte_count(type.with_element(self._stand_in(type.element)))
        if isinstance(type, ComplexType):
            return self._complex(type, storage), 8 * byte_count(type)
        source = self._stand_in(type)
        return self._scalar(source, storage) if source is type else source, spirv.bit_count(source)

    def _memref(self, type: MemRefType) -> Type | None:
        if not (storage := storage_of(type)):
            return None
        if storage == "Image":
            return _image(type)
        element, bits = self._stored_element(type.element, storage)
        if element is None or not (size := byte_count(element)):
            return None
        stride, is_kernel = size * (storage in spirv.LAID_OUT), self.offers("Kernel")
        array: Type = element if is_kernel else spirv.RuntimeArrayType(element, stride)
        if type.is_static:
            count = type.element_count if bits < 8 or type.element is I1 else _extent(type)
            if not count * bits:
                return None
            array = spirv.ArrayType(-(-count * bits // (8 * size)), element, stride)
        wrapped = spirv.StructType((spirv.Member(array, 0 if storage in spirv.LAID_OUT else None),))
        return spirv.PointerType(array if is_kernel else wrapped, storage)


def _extent(type: MemRefType) -> int:
    """How many elements its buffer spans; 0 if that is not known."""
    layout = type.strided
    if not (layout and layout.is_static):
        return 0
    return layout.offset + max(map(operator.mul, type.shape, layout.strides), default=1)


def _image(type: MemRefType) -> Type | None:
    if type.rank not in (1, 2, 3) or not (format := _IMAGE_FORMATS.get(str(type.element))):
        return None
    traits = "DepthUnknown", "NonArrayed", "SingleSampled", "NeedSampler"
    image = spirv.ImageType(type.element, f"Dim{type.rank}D", *traits, format)
    return spirv.PointerType(spirv.SampledImageType(image), "UniformConstant")
