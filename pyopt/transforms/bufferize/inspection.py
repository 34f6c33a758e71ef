"""Shows what the analysis decided, in attributes: for `test-analysis-only`, `print-conflicts` and `dump-alias-sets`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects import func
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.attributes import ArrayAttr, Attribute, StringAttr, UnitAttr
from pyopt.ir.core import BlockArgument, Op, OpResult, Value
from pyopt.ir.values import owner_of
from pyopt.syntax.naming import Names
from pyopt.syntax.printer import PrintOptions
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.model import operand_at, tensor_positions
from pyopt.transforms.bufferize.models import functions


def _array(elements: Iterable[Attribute]) -> ArrayAttr:
    return ArrayAttr(tuple(elements))


def annotate_operands(root: Op, analysis: Analysis) -> None:
    for op in filter(tensor_positions, analysis.ops_in(root)):
        verdicts = [
            str(analysis.is_in_place((op, position))).lower() if is_tensor(value.type) else "none"
            for position, value in enumerate(op.operands)
        ]
        op.set_attribute("__inplace_operands_attr__", _array(map(StringAttr, verdicts)))
    if isinstance(root, func.Func) and root in analysis.summaries:
        functions.annotate(root, analysis)


def _mark_definition(value: Value, label: str, role: str) -> None:
    assert isinstance(value, OpResult | BlockArgument)
    owner_of(value).set_attribute(f"{label}[{role}: {'result' if value.op else 'bbArg'} {value.index}]", UnitAttr())


def annotate_obstacles(analysis: Analysis) -> None:
    for number, (read, write, definition) in enumerate(analysis.conflicts_found):
        for (op, position), role in ((write, "CONFL-WRITE"), (read, "READ")):
            op.set_attribute(f"C_{number}[{role}: {position}]", UnitAttr())
        _mark_definition(definition, f"C_{number}", "DEF")
    for number, value in enumerate(analysis.read_only_found):
        _mark_definition(value, f"W_{number}", "NOT-WRITABLE")


def annotate_alias_sets(units: Sequence[Op], analysis: Analysis) -> None:
    # MLIR lists the members of a set in the order in which they were joined.
    sets: dict[Value, list[Value]] = {}
    for use, aliases in analysis.placed.items():
        for alias in aliases:
            first, second = (sets.setdefault(value, [value]) for value in (alias.value, operand_at(use)))
            if first is not second:
                first += second
                sets.update(dict.fromkeys(second, first))
    for unit in units:
        _write_alias_sets(analysis.ops_in(unit), sets, Names(unit, PrintOptions()))


def _write_alias_sets(ops: Sequence[Op], sets: dict[Value, list[Value]], names: Names) -> None:
    def listed(values: Sequence[Value]) -> ArrayAttr:
        groups = [sets.get(value, [value]) for value in values if is_tensor(value.type)]
        return _array(_array(StringAttr(names.values[member]) for member in group) for group in groups)

    for op in ops:
        if (results := listed(op.results)).elements:
            op.set_attribute("__opresult_alias_set_attr__", results)
        regions = [[listed(block.arguments) for block in region] for region in op.regions]
        if any(block.elements for blocks in regions for block in blocks):
            op.set_attribute("__bbarg_alias_set_attr__", _array(map(_array, regions)))
