"""Functions and their calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, DictionaryAttr, SymbolRefAttr, TypeAttr
from pyopt.ir.core import BlockArgument, Op, Region, Value, types_of
from pyopt.ir.symbols import Symbol
from pyopt.ir.types import Type

#: The attributes of each argument or result, if any has some.
Dictionaries = tuple[DictionaryAttr, ...] | None


class CallLike(Op):
    @property
    def call_target(self) -> SymbolRefAttr | Value:
        raise NotImplementedError

    @property
    def call_operands(self) -> Sequence[Value]:
        raise NotImplementedError


class FunctionLike(Symbol):
    """A function whose body is its first region, with `function_type`, `arg_attrs` and `res_attrs` properties."""

    isolated = affine_scope = allocation_scope = True

    @property
    def _signature(self) -> Any:
        """A function type of any dialect, with `inputs` and `results`."""
        stored = self.properties["function_type"]
        assert isinstance(stored, TypeAttr)
        return stored.value

    @property
    def argument_types(self) -> Sequence[Type]:
        inputs: Sequence[Type] = self._signature.inputs
        return inputs

    @property
    def result_types(self) -> Sequence[Type]:
        results: Sequence[Type] = self._signature.results
        return results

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

    def has_exclusive_argument(self, index: int) -> bool:
        """Whether callers promise that nothing else reaches the memory of this argument, as with C's `restrict`."""
        return False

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
        self.verify_body()

    def verify_body(self) -> None:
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


def is_parameter(value: Value) -> bool:
    """Whether it is an argument of a function."""
    return isinstance(value, BlockArgument) and value.owner.is_entry and isinstance(value.owner.parent, FunctionLike)


def unless_all_empty(dictionaries: Sequence[DictionaryAttr]) -> Dictionaries:
    """The value of an `arg_attrs` or `res_attrs` property."""
    return tuple(dictionaries) if any(dictionary.entries for dictionary in dictionaries) else None
