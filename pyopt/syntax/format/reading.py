"""Reads the `syntax` of an op, type or attribute."""

from __future__ import annotations

from functools import cache
from typing import Any

from pyopt.ir.diagnostics import CompileError
from pyopt.ir.locations import Source
from pyopt.syntax.engine import Engine
from pyopt.syntax.tables import Tables


@cache
def _tables() -> Tables:
    return Tables("assembly_format", ["elements", "value_elements"])


def read_format(syntax: str, owner: str, start: str, actions: object) -> list[Any]:
    """The elements that `actions` make of it. A mistake is in a declaration, not in the input, so a `ValueError`."""
    engine = Engine(_tables(), Source(syntax, f"syntax of {owner}"))
    engine.bind([actions], {})
    try:
        elements: list[Any] = engine.read(start)
        if engine.position < len(engine.text):
            raise engine.syntax_error("expected a format element")
    except CompileError as error:
        raise ValueError(str(error)) from None
    except ValueError as error:
        raise ValueError(f"in the syntax of {owner}: {error}") from None
    return elements
