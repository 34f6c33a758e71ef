"""Reads a line that differs from an earlier one only in its operands by copying that op. Compilers write many such."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import NamedTuple

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, per_class
from pyopt.ir.types import Type
from pyopt.syntax.engine import Engine
from pyopt.syntax.scopes import Scopes

# An op looks one token ahead to find its end, so the start of the next line is part of what must be the same.
_LINE = re.compile(r"[^\n]{1,2000}+(?=\n *+([%^}]|\w++\.))")
_OPERAND = re.compile(r"(%[\w$.#-]++)")
_MOST_MODELS = 5000

_type_of = attrgetter("type")


class _Model(NamedTuple):
    result_types: tuple[Type, ...]
    properties: Mapping[str, Attribute]
    attributes: Mapping[str, Attribute]


@per_class
def can_repeat(op_class: type[Op]) -> bool:
    # The reader of an old spelling has no name.
    dialect = registry.find_dialect(getattr(op_class, "name", "").partition(".")[0])
    schema = op_class.schema
    return bool(dialect and dialect.context_free) and not (schema.regions or schema.successors)


class Repeats:
    def __init__(self, engine: Engine, scopes: Scopes, parse: Callable[[type[Op], str, int], Op]) -> None:
        self._parse = parse
        self._engine = engine
        self._scopes = scopes
        self._models: dict[tuple[object, ...], _Model] = {}

    def read(self, op_class: type[Op], name: str, start: int) -> Op:
        """The op whose name stands at `start`: a copy, or else what `parse` gives."""
        engine, parse = self._engine, self._parse
        line = _LINE.match(engine.text, start)
        if line is None:
            return parse(op_class, name, start)
        text, location, _ = line[0].partition(" loc(#")
        pieces = _OPERAND.split(text)
        operands = self._scopes.known_values(pieces[1::2])
        if operands is None:
            return parse(op_class, name, start)
        key = (op_class, location or line[1], *pieces[::2], *map(_type_of, operands))
        end = engine.skip_space(start + len(text))
        if model := self._models.get(key):
            engine.position = end
            return op_class.create(operands, *model, (), (), engine.location(start))
        op = parse(op_class, name, start)
        # Only distinct operands show that the op takes them in the order of the text.
        if engine.position == end and op.operands == operands and len(set(operands)) == len(operands):
            if len(self._models) == _MOST_MODELS:
                self._models.clear()
            self._models[key] = _Model(tuple(map(_type_of, op.results)), op.properties, op.attributes)
        return op
