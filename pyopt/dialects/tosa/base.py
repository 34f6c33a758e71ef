"""What the ops of the tosa dialect share: their syntax, shape inference, and common checks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.quant.types import Uniform
from pyopt.dialects.tosa.attributes import NAN_MODE
from pyopt.dialects.tosa.shapes import Shape, tensor_type
from pyopt.dialects.tosa.types import ShapeType, is_integer, stored_type
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute, StringAttr, to_signed, to_unsigned
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.declare.fields import REQUIRED, Property, prop
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, element_size, number_type
from pyopt.ir.shaped import compatible_shapes
from pyopt.ir.types import FloatType, NumberType, Type
from pyopt.support.text import keyword_or_string
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class TosaOp(Op):
    syntax = "operands attr-dict `:` functional-type(operands, results)"
    pure = True
    #: Its results of type `!tosa.shape` can be worked out when compiling.
    gives_shape: ClassVar[bool] = False

    def infer_shapes(self) -> Sequence[Shape] | None:
        """The shape of each result, as far as the operands tell; None if they tell nothing."""
        return None

    def verify_interface(self) -> None:
        for value in self.operands:
            if isinstance(value.type, ShapeType) and not (isinstance(value.op, TosaOp) and value.op.gives_shape):
                raise self.error("shape operand is not compile time resolvable")


class InferredType(TosaOp):
    """An op whose one result must agree with what `infer_shapes` says."""

    @property
    def inferred_element(self) -> Type:
        return self.operands[0].type.scalar

    def agrees(self, inferred: Type, actual: Type) -> bool:
        return inferred.scalar is actual.scalar and compatible_shapes(inferred, actual)

    def verify_inferred_type(self) -> None:
        (shape,), actual = self.infer_shapes() or [None], self.results[0].type
        inferred = tensor_type(shape, self.inferred_element)
        if not self.agrees(inferred, actual):
            error = self.error(
                f"inferred type(s) '{inferred}' are incompatible with return type(s) of operation '{actual}'"
            )
            raise error.followed_by(self.error("failed to infer returned types"))


class BareEnum(TosaOp):
    """An op with one property that is an enumeration, written without its `#tosa.name<...>`."""

    #: The name of that property, and what errors call it.
    enum: ClassVar[tuple[str, str]]

    @classmethod
    def parse(cls, p: Parser) -> Op:
        operands = p.operands()
        entries = p.delimited("{}", lambda: cls._parse_entry(p)) if p.at("{") else []
        p.expect(":")
        start, type = p.position, p.function_type()
        for name, count in Counter(name for name, _ in entries).items():
            if count > 1:
                raise p.error(f"attribute '{name}' occurs more than once in the attribute list", start)
        op = cls.create(p.resolve_all(operands, type.inputs, start), type.results)
        for name, value in entries:
            op.set_attribute(name, value)
        return op

    @classmethod
    def _parse_entry(cls, p: Parser) -> tuple[str, Attribute | None]:
        name = p.keyword_or_string()
        p.expect("=")
        start, field = p.position, cls.schema.properties.get(name)
        if field and name == cls.enum[0] and (case := p.accept_keyword()):
            assert issubclass(field.kind.storage, EnumAttr)
            if case not in field.kind.storage.cases:
                raise p.error(f"invalid {cls.enum[1]} value: {case}")
            return name, field.kind.encode(case)
        value = p.attribute()
        if field is None or field.kind.can_store(value):
            return name, value
        # MLIR drops such a value without a word.
        warning = Diagnostic(
            "warning", p.location(start), f"'{name}' cannot be {value}, which is ignored", advisory=True
        )
        if name == cls.enum[0] and isinstance(value, StringAttr):
            warning.note(f"write {name} = {value.value}, without quotes")
        if field.default is not REQUIRED or name == cls.enum[0]:
            report(warning)
        return name, None

    def print(self, p: Printer) -> None:
        entries = dict([*self.attributes.items(), *p.shown_properties(self, self.properties)])
        texts = [f"{keyword_or_string(name)} = {self._spell(p, name, entries[name])}" for name in sorted(entries)]
        p.write(f" {p.values(self.operands)}" + (f" {{{', '.join(texts)}}}" if texts else ""))
        p.write(f" : {p.functional_type(self.operands, self.results)}")

    def _spell(self, p: Printer, name: str, value: Attribute) -> str:
        return value.value if name == self.enum[0] and isinstance(value, EnumAttr) else p.attribute(value)


class ComparesFloats(BareEnum):
    """An op that picks among numbers, and either passes a NaN on or passes it over."""

    nan_mode: Property[str] = prop(NAN_MODE, default="PROPAGATE", kw_only=True)
    enum = "nan_mode", "nan_mode"

    @property
    def ignores_nan(self) -> bool:
        return self.nan_mode == "IGNORE"


def as_dense(constant: Attribute | None) -> DenseElementsAttr | None:
    """The numbers of a constant, also where they lie in a resource."""
    if (
        isinstance(constant, DenseResourceAttr)
        and (data := constant.resource.data)
        and number_type(constant.type.element)
    ):
        is_whole = len(data) == constant.type.element_count * element_size(constant.type.element)
        return DenseElementsAttr(constant.type, bytes(data)) if is_whole else None
    return constant if isinstance(constant, DenseElementsAttr) else None


def constant_numbers(value: Value) -> tuple[int, ...] | None:
    """The integers of a constant tensor or shape."""
    dense = as_dense(constant_of(value))
    return dense.numbers if dense else None


def constant_scalar(value: Value, *, unsigned: bool = False) -> int | None:
    """The first element of a constant, such as a zero point or shift. Any float but zero counts as -1."""
    dense = as_dense(constant_of(value))
    if dense is None or not dense.data:
        return None
    number, type = dense.stored_numbers[0], dense.number_type
    if isinstance(type, FloatType):
        return 0 if type.format.is_zero(number) else -1
    return to_unsigned(number, type.bits) if unsigned else to_signed(number, type.bits)


def verify_same_element(op: Op, first: Value, second: Value, names: str = "input and output") -> None:
    """Types whose scales are laid out along axes may differ, as the op may move those."""
    one, other = first.type.scalar, second.type.scalar
    if one is not other and isinstance(one, NumberType | Uniform) and isinstance(other, NumberType | Uniform):
        raise op.error(f"expect {names} to have same element type, got '{one}' and '{other}'")


def verify_zero_points(op: Op, **pairs: tuple[Value, Value]) -> None:
    """Each keyword names a tensor, and gives it with its zero point."""
    for name, (tensor, zero_point) in pairs.items():
        if (element := stored_type(tensor.type)) is not (given := stored_type(zero_point.type)):
            is_factor = name in ("a", "b")
            rule = f"input {name} and {name}_zp have" if is_factor else f"both {name} and its zero point are"
            raise op.error(f"expect {rule} the same element type, got '{element}' and '{given}'")
    for name, (_, zero_point) in pairs.items():
        if constant_scalar(zero_point) and not is_integer(zero_point.type.scalar, 8):
            raise op.error(f"{name} zero point must be zero for non-int8 integer types")
