"""Changes a type or attribute wherever it occurs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from pyopt.ir.core import Op
from pyopt.ir.elements import ElementsAttr
from pyopt.support.interning import Interned


def replace_everywhere(root: Op, change: Callable[[Any], Interned]) -> None:
    """`change` sees each type and attribute before its parts, and gives most back as they are."""

    @cache
    def changed(value: Any) -> Any:
        return value if isinstance(value, ElementsAttr) else change(value).map_children(changed)

    for op in root.walk():
        op.properties = {name: changed(value) for name, value in op.properties.items()}
        op.attributes = {name: changed(value) for name, value in op.attributes.items()}
        for value in (*op.results, *(each for region in op.regions for block in region for each in block.arguments)):
            value.type = changed(value.type)
