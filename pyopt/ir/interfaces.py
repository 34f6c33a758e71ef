"""Questions that generic code asks of ops. An op answers by deriving from these classes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.symbols import Symbol
from pyopt.ir.types import Type


class ConstantLike(Op):
    """An op with no operands and one result, which is a constant."""

    pure = True

    @property
    def constant(self) -> Attribute:
        return self.properties["value"]


def constant_of(value: Value) -> Attribute | None:
    op = value.op
    return op.constant if isinstance(op, ConstantLike) else None


def constant_integer(value: Value) -> int | None:
    """The signed value of a scalar integer or index constant."""
    constant = constant_of(value)
    return constant.signed if isinstance(constant, IntegerAttr) else None


class CastLike(Op):
    """An op that gives its one operand another type. A cast to the same type folds away."""

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        raise NotImplementedError

    def verify_interface(self) -> None:
        source, target = self.operands[0].type, self.results[0].type
        if not self.can_cast(source, target):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


class ViewLike(Op):
    """An op whose first result refers to the memory of one of its operands."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]


def behind_views(value: Value) -> Value:
    """The value whose memory `value` refers to, through any number of views."""
    while isinstance(value.op, ViewLike):
        value = value.op.view_source
    return value


class Branch(Op):
    """A terminator that passes operands to its successors' arguments."""

    terminator = True

    def successor_operands(self, index: int) -> Sequence[Value]:
        raise NotImplementedError

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        raise NotImplementedError

    def successor_for(self, constants: Sequence[Attribute | None]) -> Block | None:
        """The one successor taken when the operands have these values, if they decide it."""
        return None

    def verify_interface(self) -> None:
        for index, block in enumerate(self.successors):
            passed, expected = types_of(self.successor_operands(index)), types_of(block.arguments)
            if len(passed) != len(expected):
                counts = f"{len(passed)} operands for successor #{index}, but target block has {len(expected)}"
                raise self.plain_error(f"branch has {counts}")
            for position, (actual, wanted) in enumerate(zip(passed, expected, strict=True)):
                if actual is not wanted:
                    raise self.plain_error(f"type mismatch for bb argument #{position} of successor #{index}")


class CallLike(Op):
    @property
    def call_target(self) -> SymbolRefAttr | Value:
        raise NotImplementedError

    @property
    def call_operands(self) -> Sequence[Value]:
        raise NotImplementedError


class FunctionLike(Symbol):
    """A function whose body is its first region, with `arg_attrs` and `res_attrs` properties."""

    isolated = affine_scope = allocation_scope = True

    @property
    def argument_types(self) -> Sequence[Type]:
        raise NotImplementedError

    @property
    def result_types(self) -> Sequence[Type]:
        raise NotImplementedError

    @property
    def function_body(self) -> Region:
        return self.regions[0]

    @property
    def is_external(self) -> bool:
        return self.function_body.is_empty

    @property
    def argument_attributes(self) -> list[DictionaryAttr]:
        """A dictionary for each argument."""
        return self._dictionaries("arg_attrs", len(self.argument_types))

    @property
    def result_attributes(self) -> list[DictionaryAttr]:
        return self._dictionaries("res_attrs", len(self.result_types))

    def _dictionaries(self, name: str, count: int) -> list[DictionaryAttr]:
        stored = self.properties.get(name)
        if not isinstance(stored, ArrayAttr):
            return [DictionaryAttr()] * count
        return [element for element in stored.elements if isinstance(element, DictionaryAttr)]

    def verify_interface(self) -> None:
        for noun, types, dictionaries in (
            ("argument", self.argument_types, self.argument_attributes),
            ("result", self.result_types, self.result_attributes),
        ):
            if len(dictionaries) != len(types):
                raise self.error(
                    f"expects {noun} attribute array to have the same number of elements as the number of "
                    f"function {noun}s, got {len(dictionaries)}, but expected {len(types)}"
                )
            for type, dictionary in zip(types, dictionaries, strict=True):
                for name, value in dictionary.entries:
                    prefix, dot, _ = name.partition(".")
                    if not dot:
                        raise self.error(f"{noun}s may only have dialect attributes")
                    if (dialect := registry.find_dialect(prefix)) and dialect.verify_parameter:
                        dialect.verify_parameter(self, type, name, value, noun == "result")
        if self.is_external:
            return
        declared, actual = self.argument_types, types_of(self.function_body.arguments)
        if len(declared) != len(actual):
            raise self.error(f"entry block must have {len(declared)} arguments to match function signature")
        for index, (expected, found) in enumerate(zip(declared, actual, strict=True)):
            if expected is not found:
                raise self.error(
                    f"type of entry block argument #{index}('{found}') must match the type of the "
                    f"corresponding argument in function signature('{expected}')"
                )


def unless_all_empty(dictionaries: Sequence[DictionaryAttr]) -> tuple[DictionaryAttr, ...] | None:
    """The value of an `arg_attrs` or `res_attrs` property."""
    return tuple(dictionaries) if any(dictionary.entries for dictionary in dictionaries) else None
