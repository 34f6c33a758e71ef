"""`--duplicate-function-elimination`: of functions that differ only in name, the first stands for all."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from pyopt.dialects import func
from pyopt.ir.attributes import Attribute, SymbolRefAttr
from pyopt.ir.core import Op, types_of
from pyopt.ir.symbols import ops_in_scope, symbol_references
from pyopt.passes.declaration import declare_pass
from pyopt.support.interning import Interned


@declare_pass("duplicate-function-elimination", title="DuplicateFunctionEliminationPass", anchor="builtin.module")
def eliminate_duplicate_functions(root: Op) -> None:
    """Merge functions that differ only in name."""
    named_from_outside = {name for op in root.walk() for each in symbol_references(op) for name in each.nested}
    for table in [op for op in root.walk() if op.symbol_table]:
        first_names: dict[Hashable, str] = {}
        renamed: dict[str, str] = {}
        for function in [op for region in table.regions for block in region for op in block]:
            if isinstance(function, func.Func) and not function.is_declaration:
                first = first_names.setdefault(_structure(function), function.sym_name)
                if first != function.sym_name and (table is root or function.sym_name not in named_from_outside):
                    renamed[function.sym_name] = first
                    function.erase()
        for op in ops_in_scope(table) if renamed else ():
            if any(reference.root in renamed for reference in symbol_references(op)):
                op.properties, op.attributes = _redirected(op.properties, renamed), _redirected(op.attributes, renamed)


def _structure(function: func.Func) -> Hashable:
    """All but its name and locations, with values and blocks by their numbers."""
    ops = function.walk()
    blocks = [block for op in ops for region in op.regions for block in region]
    values = [*[each for block in blocks for each in block.arguments], *[each for op in ops for each in op.results]]
    numbers = {each: number for number, each in enumerate([*blocks, *values])}

    def of_op(op: Op) -> Hashable:
        entries = [*op.properties.items(), *op.attributes.items()]
        return (
            op.name,
            tuple(numbers[value] for value in op.operands),
            types_of(op.results),
            frozenset(entry for entry in entries if op is not function or entry[0] != "sym_name"),
            tuple(numbers[block] for block in op.successors),
            tuple(tuple((types_of(block.arguments), len(list(block))) for block in region) for region in op.regions),
        )

    return tuple(map(of_op, ops))


def _redirected(attributes: Mapping[str, Attribute], renamed: Mapping[str, str]) -> dict[str, Attribute]:
    def redirect(value: Interned) -> Interned:
        if isinstance(value, SymbolRefAttr):
            return value.replace(root=renamed.get(value.root, value.root))
        return value.map_children(redirect)

    changed = {name: redirect(value) for name, value in attributes.items()}
    return {name: value for name, value in changed.items() if isinstance(value, Attribute)}
