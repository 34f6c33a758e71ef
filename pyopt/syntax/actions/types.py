"""Builds the builtin types."""

from __future__ import annotations

from typing import Literal

from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, DictionaryAttr, IntegerAttr, StringAttr
from pyopt.ir.dialect import DialectValue, OpaqueAttr, OpaqueType, is_tensor_element
from pyopt.ir.shaped import (
    DYNAMIC,
    MemRefType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from pyopt.ir.types import (
    INDEX,
    MAX_INTEGER_WIDTH,
    NONE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    TupleType,
    Type,
)
from pyopt.syntax.memo import SIGNATURE_EXTENT, TYPE_EXTENT, Memo
from pyopt.syntax.scanner import Scanner, integer_value

_SIGNEDNESS: dict[str, Literal["", "s", "u"]] = {"i": "", "s": "s", "u": "u"}


class TypeActions:
    def __init__(self, scanner: Scanner) -> None:
        self.p = scanner
        self.known: Memo[Type] = Memo(scanner, TYPE_EXTENT)
        self.known_signatures: Memo[FunctionType] = Memo(scanner, SIGNATURE_EXTENT)

    def remember_type(self, type: Type) -> Type:
        return self.known.remember(self.p.start_of(0), type)

    def signature(self, type: Type) -> FunctionType:
        if not isinstance(type, FunctionType):
            raise self.p.syntax_error("expected function type", self.p.start_of(0))
        return self.known_signatures.remember(self.p.start_of(0), type)

    def function_type(self, inputs: list[Type], results: list[Type]) -> Type:
        return FunctionType(tuple(inputs), tuple(results))

    def integer_type(self, text: str) -> Type:
        width = integer_value(text.lstrip("sui"))
        if width > MAX_INTEGER_WIDTH:
            limited = f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits"
            raise self.p.syntax_error("invalid integer width" if width >> 32 else limited, self.p.start_of(0))
        return IntegerType(width, _SIGNEDNESS[text[0]])

    def float_type(self, name: str) -> Type:
        return FloatType(name)

    def index_type(self) -> Type:
        return INDEX

    def none_type(self) -> Type:
        return NONE

    def complex_type(self, element: Type) -> Type:
        if not isinstance(element, IntegerType | FloatType):
            raise self.p.syntax_error("invalid element type for complex", self.p.start_of(2))
        return ComplexType(element)

    def tuple_type(self, elements: list[Type]) -> Type:
        return TupleType(tuple(elements))

    def static_size(self, digits: str) -> int:
        if (size := integer_value(digits)) >> 63:
            raise self.p.syntax_error("invalid dimension", self.p.start_of(0))
        return size

    def dynamic_size(self) -> int:
        return DYNAMIC

    def fixed_size(self, digits: str) -> tuple[int, bool]:
        return self.static_size(digits), False

    def scalable_size(self, digits: str) -> tuple[int, bool]:
        return self.static_size(digits), True

    def next_size(self, sizes: list[object], size: object, cross: str) -> list[object]:
        sizes.append(size)
        return sizes

    def vector_type(self, sizes: list[tuple[int, bool]], element: Type) -> Type:
        shape = tuple(size for size, _ in sizes)
        if not element.is_vector_element and not isinstance(element, OpaqueType):
            message = "failed to verify 'elementType': VectorElementTypeInterface instance"
            raise self.p.syntax_error(message, self.p.start_of(1))
        if 0 in shape:
            message = f"vector types must have positive constant sizes but got {', '.join(map(str, shape))}"
            raise self.p.syntax_error(message, self.p.start_of(1))
        return VectorType(shape, element, tuple(scalable for _, scalable in sizes))

    def tensor_type(self, shape: list[int] | None, element: Type, encoding: Attribute | None = None) -> Type:
        if not is_tensor_element(element):
            raise self.p.syntax_error("invalid tensor element type", self.p.start_of(3))
        if shape is not None:
            return TensorType(tuple(shape), element, encoding)
        if encoding:
            raise self.p.syntax_error("cannot apply encoding to unranked tensor")
        return UnrankedTensorType(element)

    def memref_type(self, shape: list[int] | None, element: Type, options: list[Attribute] | None = None) -> Type:
        if not element.is_memref_element:
            raise self.p.syntax_error("invalid memref element type", self.p.start_of(3))
        layout, memory_space = self._layout_and_memory_space(options or [], ranked=shape is not None)
        start = self.p.start_of(0)
        allowed = IntegerAttr | StringAttr | DictionaryAttr | DialectValue | OpaqueAttr | None
        if not isinstance(memory_space, allowed):
            raise self.p.syntax_error("unsupported memory space Attribute", start)
        if shape is None:
            return UnrankedMemRefType(element, memory_space)
        if isinstance(layout, AffineMap) and layout.dim_count != len(shape):
            message = f"memref layout mismatch between rank and affine map: {len(shape)} != {layout.dim_count}"
            raise self.p.syntax_error(message, start)
        if isinstance(layout, StridedLayout) and len(layout.strides) != len(shape):
            raise self.p.syntax_error("expected the number of strides to match the rank", start)
        return MemRefType(tuple(shape), element, layout, memory_space)

    def _layout_and_memory_space(
        self, options: list[Attribute], ranked: bool
    ) -> tuple[AffineMap | StridedLayout | None, Attribute | None]:
        layout, memory_space = None, None
        for option in options:
            if not isinstance(option, AffineMap | StridedLayout):
                if memory_space:
                    raise self.p.syntax_error("multiple memory spaces specified in memref type", self.p.start_of(6))
                memory_space = option
            elif not ranked:
                raise self.p.syntax_error("cannot have affine map for unranked memref type", self.p.start_of(6))
            elif memory_space:
                raise self.p.syntax_error("expected memory space to be last in memref type", self.p.start_of(6))
            else:
                layout = option
        return layout, memory_space
