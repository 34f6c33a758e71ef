"""The globals in which constant tensors live."""

from __future__ import annotations

from itertools import count

from pyopt.dialects import memref
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.locations import Location
from pyopt.ir.shaped import MemRefType, ShapedType
from pyopt.ir.symbols import symbol_name


class ConstantGlobals:
    """One global for each distinct constant of a module."""

    def __init__(self, module: Op, alignment: int | None) -> None:
        self._block, self._alignment = module.regions[0].entry, alignment
        self._names = set(map(symbol_name, self._block))
        self._suffixes = count()
        candidates = [op for op in reversed(self._block) if isinstance(op, memref.Global) and op.constant]
        self._holders = {
            (op.initial_value, op.type.memory_space): op
            for op in candidates
            if op.alignment == alignment and op.type.layout is None
        }

    def holding(self, value: Attribute, space: Attribute | None, loc: Location) -> memref.Global:
        if (value, space) not in self._holders:
            assert isinstance(value.value_type, ShapedType)
            type = MemRefType(value.value_type.shape, value.value_type.element, None, space)
            holder = memref.Global(self._new_name(type), type, value, True, self._alignment, "private")
            holder.loc = loc
            self._holders[value, space] = self._block.insert(holder, self._block.first)
        return self._holders[value, space]

    def _new_name(self, type: MemRefType) -> str:
        name = stem = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
        while name in self._names:
            name = f"{stem}_{next(self._suffixes)}"
        self._names.add(name)
        return name
