"""Asking a buffer about itself."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.memref.layouts import StridedMemRef, type_of, with_static_metadata
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shape_queries import DimLike
from pyopt.interfaces.views import ViewLike
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.declare.constraints import AnyRankedOrUnrankedMemRef, Constraint, Index
from pyopt.ir.declare.fields import Operand, Result, Results, inferred, operand, results
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.types import INDEX, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_WithDimensions = Constraint(
    "unranked.memref of any type values or non-0-ranked.memref of any type values",
    lambda type: isinstance(type, UnrankedMemRefType) or (isinstance(type, MemRefType) and type.rank > 0),
)


class Dim(DimLike, name="memref.dim"):
    source: Operand = operand(_WithDimensions)


class Rank(Op, name="memref.rank"):
    memref: Operand = operand(AnyRankedOrUnrankedMemRef)
    result: Result = inferred(Index)
    syntax = "$memref attr-dict `:` type($memref)"
    pure = True


class ExtractAlignedPointerAsIndex(Op, name="memref.extract_aligned_pointer_as_index"):
    source: Operand = operand(AnyRankedOrUnrankedMemRef)
    result: Result = inferred(Index)
    syntax = "$source `:` type($source) `->` type($result) attr-dict"
    pure = True

    def result_name(self, index: int) -> str:
        return "intptr"


def _metadata_types(source: MemRefType) -> list[Type]:
    return [MemRefType((), source.element, None, source.memory_space), *[INDEX] * (1 + 2 * source.rank)]


class ExtractStridedMetadata(ViewLike, name="memref.extract_strided_metadata"):
    source: Operand = operand(StridedMemRef)
    #: The base buffer, the offset, the sizes and the strides.
    metadata: Results = results()
    pure = True

    @staticmethod
    def build(source: Value) -> ExtractStridedMetadata:
        return ExtractStridedMetadata(source, _metadata_types(type_of(source)))

    @property
    def base_buffer(self) -> OpResult:
        return self.results[0]

    @property
    def offset(self) -> OpResult:
        return self.results[1]

    @property
    def sizes(self) -> Sequence[OpResult]:
        return self.results[2 : 1 + len(self.results) // 2]

    @property
    def strides(self) -> Sequence[OpResult]:
        return self.results[1 + len(self.results) // 2 :]

    def known_metadata(self) -> list[Mixed]:
        """The offset, sizes and strides, as numbers where the type has them."""
        return with_static_metadata(type_of(self.source), self.results[1:])

    def result_name(self, index: int) -> str | None:
        return {1 + len(self.results) // 2: "strides", 2: "sizes", 1: "offset", 0: "base_buffer"}.get(index)

    def infer_result_types(self) -> Sequence[Type]:
        return _metadata_types(type_of(self.source))

    def verify(self) -> None:
        if len(self.results) < 2:
            raise self.error("expected 2 or more results")
        base = self.base_buffer.type
        if not StridedMemRef.accepts(base) or type_of(self.base_buffer).rank:
            raise self.error(f"result #0 must be {StridedMemRef.summary} of rank 0, but got '{base}'")
        for value in self.results[1:]:
            if value.type is not INDEX:
                expected = "index" if value is self.offset else "variadic of index"
                raise self.error(f"result #{value.index} must be {expected}, but got '{value.type}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = p.operand()
        p.expect(":")
        type = p.type_of(MemRefType, "builtin.memref")
        p.expect("->")
        types = p.types()
        p.attr_dict()
        return cls(p.resolve(ref, type), types)

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.source])} -> {p.types_of(self.results)}{p.attr_dict(self)}")
