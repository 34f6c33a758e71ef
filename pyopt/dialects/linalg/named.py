"""Named ops, whose body is implied by their name. Most are in `regular`; here are the irregular ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from pyopt.dialects.linalg import syntax
from pyopt.dialects.linalg.attributes import CAST, PARALLEL, RECORDED_MAPS, CastAttr, ElementwiseKindAttr, arity_of
from pyopt.dialects.linalg.generic import SegmentedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder, UnsupportedTypeError
from pyopt.dialects.linalg.structured import Yield, element_of, shape_of, tensor_types
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import NO_ATTRIBUTES, Op, Region, Value
from pyopt.ir.declare.fields import SEGMENT_SIZES, Property, prop
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.ir.types import I32, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class NamedOp(SegmentedOp):
    #: The number of its operands, the one output included.
    arity: ClassVar[int]

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        """Emit what the body yields."""
        raise NotImplementedError

    @property
    def expected_operands(self) -> int:
        return self.arity

    @property
    def iterators(self) -> tuple[str, ...]:
        return (PARALLEL,) * (len(shape_of(self.operands[-1])) if self.operands else 0)

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank = len(self.iterators)
        return tuple(
            [AffineMap.identity(rank) if shape_of(value) else AffineMap(rank, 0, ()) for value in self.operands]
        )

    def verify_regions(self) -> None:
        super().verify_regions()
        if len(self.operands) != self.expected_operands:
            raise self.error(f"expected {self.expected_operands} operands, but found {len(self.operands)}")
        if len(self.outputs) != 1:
            raise self.error(f"expected 1 output, but found {len(self.outputs)}")

    @classmethod
    def build(
        cls,
        inputs: Sequence[Value],
        output: Value,
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        loc: Location = UNKNOWN_LOCATION,
    ) -> Self:
        op = cls._without_body(inputs, [output], tensor_types([output]), attributes)
        try:
            op._add_body(loc)
        except UnsupportedTypeError:
            # Or it would remain among the users of its operands.
            op.erase()
            raise
        return op

    @classmethod
    def _without_body(
        cls,
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        types: Sequence[Type],
        attributes: Mapping[str, Attribute],
    ) -> Self:
        sizes = {SEGMENT_SIZES: DenseArrayAttr((len(inputs), len(outputs)), I32)}
        return cls.create((*inputs, *outputs), types, regions=[Region()]).with_attributes({**attributes, **sizes})

    def implied_body(self, loc: Location) -> Region:
        """A new copy of the body that its name stands for. It may raise an `UnsupportedTypeError`."""
        b, body = ScalarBuilder(loc), Region()
        b.unsigned = self.properties.get("cast") is CastAttr("cast_unsigned")
        arguments = b.add_block(body, map(element_of, self.operands)).arguments
        b.insert(Yield([self.compute(b, arguments)]))
        return body

    def _add_body(self, loc: Location) -> None:
        self.body.insert(self.implied_body(loc).entry)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        return cls.parse_rest(p, {})

    @classmethod
    def parse_rest(cls, p: Parser, leading: Mapping[str, Attribute]) -> Self:
        """Read what follows the `leading` properties."""
        start = p.position
        attributes, inputs, outputs = syntax.parse_clauses(p, cls)
        attributes |= p.dictionary().as_dict()
        syntax.check_properties(p, cls, attributes, start)
        op = cls._without_body(inputs, outputs, p.arrow_types(), {**leading, **attributes})
        if len(op.operands) != op.expected_operands:
            counts = f"expects {op.expected_operands} args, got {len(op.operands)}"
            raise p.error(f"[parseNamedStructuredOpRegion] ods-gen generated region {counts}")
        try:
            op._add_body(p.location(p.op_start))
        except UnsupportedTypeError as error:
            raise p.error(str(error), start) from None
        return op

    def print(self, p: Printer) -> None:
        self.print_rest(p)

    def print_rest(self, p: Printer, *leading: str) -> None:
        hidden = (SEGMENT_SIZES, RECORDED_MAPS, *leading)
        entries = [entry for entry in (*self.properties.items(), *self.attributes.items()) if entry[0] not in hidden]
        p.write(p.dictionary(entries) + syntax.spell_clauses(p, self) + p.arrow_types(self.results))


class Copy(NamedOp, name="linalg.copy"):
    cast: Property[str | None] = prop(CAST, default=None)
    arity = 2

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return b.convert(arguments[0], arguments[1].type)


class Fill(NamedOp, name="linalg.fill"):
    arity = 2

    @property
    def value(self) -> Value:
        return self.inputs[0]

    @property
    def output(self) -> Value:
        return self.outputs[0]

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return arguments[0]

    def verify(self) -> None:
        if len(self.inputs) != 1 or len(self.outputs) != 1:
            raise self.plain_error("expected op with 1 input and 1 output")
        if element_of(self.value) is not self.value.type:
            raise self.plain_error("expected op with scalar input")
        if self.value.type is not element_of(self.output):
            raise self.error(
                f"expected fill value type ('{self.value.type}') "
                f"to match output element type ('{element_of(self.output)}')"
            )


class WithCustomMaps(NamedOp):
    """A named op whose maps may be replaced, to transpose or broadcast operands."""

    indexing_maps: Property[tuple[AffineMap, ...] | None] = prop(AFFINE_MAP_ARRAY, default=None, kw_only=True)

    @property
    def default_maps(self) -> tuple[AffineMap, ...]:
        return (AffineMap.identity(len(self.iterators)),) * self.expected_operands

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return self.default_maps if self.indexing_maps is None else self.indexing_maps

    @staticmethod
    def parse_maps(p: Parser) -> ArrayAttr:
        """`= [maps]`"""

        def map() -> AffineMap:
            if not isinstance(attribute := p.attribute(), AffineMap):
                raise p.error("expected affine map attribute")
            return attribute

        p.expect("=")
        p.expect("[")
        maps = p.separated(map)
        p.expect("]")
        return ArrayAttr(tuple(maps))

    @classmethod
    def parse_rest(cls, p: Parser, leading: Mapping[str, Attribute]) -> Self:
        if p.accept_keyword("indexing_maps"):
            leading = {**leading, "indexing_maps": cls.parse_maps(p)}
        op = super().parse_rest(p, leading)
        op.indexing_maps = op.maps
        return op

    def print_rest(self, p: Printer, *leading: str) -> None:
        if self.maps != self.default_maps:
            p.write(f" indexing_maps = {p.attribute(ArrayAttr(self.maps))}")
        super().print_rest(p, "indexing_maps", *leading)


class Elementwise(WithCustomMaps, name="linalg.elementwise"):
    kind: Property[str] = prop(ElementwiseKindAttr.kind())

    @property
    def expected_operands(self) -> int:
        return arity_of(self.kind) + 1

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return b.apply(self.kind, *arguments[:-1])

    @classmethod
    def parse(cls, p: Parser) -> Op:
        p.expect_keyword("kind")
        p.expect("=")
        with syntax.explaining_errors(p, "expected operation 'kind' attribute"):
            kind = p.attribute()
        if not isinstance(kind, ElementwiseKindAttr):
            raise p.error("expected ElementwiseKind attribute")
        maps = {"indexing_maps": cls.parse_maps(p)} if p.accept_keyword("indexing_maps") else {}
        with syntax.explaining_errors(p, "unable to parse elemwise op"):
            return cls.parse_rest(p, {"kind": kind, **maps})

    def print(self, p: Printer) -> None:
        p.write(f" kind={p.attribute(ElementwiseKindAttr(self.kind))}")
        self.print_rest(p, "kind")
