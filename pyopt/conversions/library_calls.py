"""What the conversions of ops into calls of functions on scalars share."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from pyopt.dialects import arith, func
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import NO_ATTRIBUTES, Op, Region, types_of
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.ir.types import FunctionType
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.targets import TypeConverter

_MAX_UNROLLED_ELEMENTS = 1 << 12


class CallingRewriter(ConversionRewriter[TypeConverter]):
    def __init__(self) -> None:
        super().__init__(TypeConverter())
        self.symbols = SymbolTables()

    def replace_with_call(self, op: Op, name: str, attributes: Mapping[str, Attribute] = NO_ATTRIBUTES) -> bool:
        """The function is declared, with `attributes`, if need be. False if the name means something else."""
        module = nearest_symbol_table(op)
        if module is None:
            return False
        type = FunctionType(types_of(op.operands), types_of(op.results))
        existing = self.symbols.symbols_in(module).get(name)
        if existing is None:
            with self.at_start(module.regions[0].entry):
                declaration = func.Func(name, type, Region(), "private").with_attributes(attributes)
                self.symbols.insert(module, self.insert(declaration))
        elif not (isinstance(existing, func.Func) and existing.function_type is type):
            return False
        self.replace_with(op, func.Call(name, self.converted_all(op.operands), type.results))
        return True


def unroll_vector(op: Op, b: CallingRewriter) -> bool:
    """An elementwise op on vectors becomes one for each element."""
    type = op.results[0].type
    if not isinstance(type, VectorType) or type.is_scalable:
        return False
    if type.element_count > _MAX_UNROLLED_ELEMENTS:
        error = op.error(f"cannot become a call for each element of '{type}': the limit is {_MAX_UNROLLED_ELEMENTS}")
        raise error.hint("loop over the data in smaller tiles")
    from pyopt.dialects import vector

    result, operands = b.emit(arith.Constant.of(0, type)), b.converted_all(op.operands)
    for position in product(*map(range, type.shape)):
        elements = [b.emit(vector.Extract.build(operand, position)) for operand in operands]
        result = b.emit(vector.Insert.build(b.emit(op.create(elements, [type.element])), result, position))
    b.replace(op, result)
    return True
