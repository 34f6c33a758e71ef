"""`--linalg-outline-kernels`: a function for each kernel, which all that differ only in their operands share.

The layers of a model repeat, and LLVM takes longer over one large function than over many small ones.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import arith, cf, func, linalg, memref
from pyopt.dialects.linalg.dependences import INDEPENDENT, independent_ops
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.attributes import UNIT, DictionaryAttr, IntegerAttr
from pyopt.ir.core import Block, CloneMap, Op, Region, Value, types_of
from pyopt.ir.shaped import DYNAMIC, VectorType, size_product
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I1, ComplexType, FunctionType, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.options import KERNEL

# A smaller op takes less than a call, and may vanish into its neighbours.
_LEAST_STEPS = 1 << 8
_NOALIAS = "llvm.noalias"


def mark_as_kernel(loop: Op | None) -> None:
    assert loop
    loop.set_attribute(KERNEL, UNIT)


@declare_pass("linalg-outline-kernels", title="LinalgOutlineKernels", anchor="builtin.module")
def outline_kernels(root: Op, *, merge: bool = option(True, "Let equal kernels share a function")) -> None:
    """Move the Linalg ops and tiled loops at the top of each function into functions of their own."""
    symbols, independent, aliases = SymbolTables(), set(independent_ops(root)), Aliases(is_local=True)
    names: dict[object, str] = {}
    for caller in root.find_all(func.Func):
        for op in [] if caller.is_external else list(caller.body.entry):
            if isinstance(op, linalg.StructuredOp) and op in independent and _is_worth_a_call(op):
                op.set_attribute(INDEPENDENT, IntegerAttr(1, I1))
            elif KERNEL not in op.attributes:
                continue
            ops, arguments = _with_cheap_sources(op)
            attributes = aliasing_attributes(arguments, op.walk(), aliases)
            key = (caller.parent, *attributes, structure_of(ops, arguments)) if merge else op
            if key not in names:
                names[key] = _add_function(ops, arguments, attributes, caller, symbols)
            b = Rewriter.preceding(op)
            b.insert(func.Call(names[key], arguments, []))
            for each in reversed(ops):
                if each.is_unused:
                    b.erase(each)


def _is_worth_a_call(op: linalg.StructuredOp) -> bool:
    is_flat = not any(inner.regions or isinstance(inner, func.Call) for inner in op.payload)
    holds_numbers = all(isinstance(each.type, NumberType | ComplexType) for each in op.payload.arguments)
    return is_flat and holds_numbers and not DYNAMIC != size_product(op.static_trip_counts()) < _LEAST_STEPS


def _with_cheap_sources(kernel: Op) -> tuple[list[Op], list[Value]]:
    """The constants and reshapes that it uses, and then itself; and the values that those take from elsewhere."""
    ops: dict[Op, None] = {}
    arguments: dict[Value, None] = {}

    def supply(value: Value) -> None:
        if isinstance(value.op, ConstantLike | memref.CollapseShape | memref.ExpandShape):
            for operand in value.op.operands:
                supply(operand)
            ops[value.op] = None
        else:
            arguments[value] = None

    inner = kernel.walk()
    defined = {*_values_of(inner)}
    for value in dict.fromkeys(value for op in inner for value in op.operands if value not in defined):
        supply(value)
    return [*ops, kernel], list(arguments)


def _values_of(ops: Sequence[Op]) -> list[Value]:
    arguments = [value for op in ops for region in op.regions for block in region for value in block.arguments]
    return arguments + [value for op in ops for value in op.results]


def structure_of(outermost: Sequence[Op], arguments: Sequence[Value]) -> object:
    """Equal for ops that do the same, and report failures at the same places."""
    ops = [inner for op in outermost for inner in op.walk()]
    values = [*arguments, *_values_of(ops)]
    blocks = [block for op in ops for region in op.regions for block in region]
    numbers: dict[object, int] = {each: number for number, each in enumerate([*blocks, *values])}

    def describe(op: Op) -> object:
        may_fail = isinstance(op, cf.Assert | memref.Alloc | arith.IntBinary) and not op.is_speculatable()
        links = numbers.get(op.block), *[numbers[each] for each in (*op.operands, *op.successors)]
        shape = len(op.results), *[[len(block.arguments) for block in region] for region in op.regions]
        return op.name, links, str(shape), *op.properties.items(), *op.attributes.items(), may_fail and op.loc

    return len(arguments), types_of(values), *map(describe, ops)


def _add_function(
    ops: Sequence[Op],
    arguments: Sequence[Value],
    attributes: list[DictionaryAttr],
    caller: func.Func,
    symbols: SymbolTables,
) -> str:
    b, table, entry = Rewriter.preceding(caller), caller.parent, Block(types_of(arguments), ops[-1].loc)
    assert table
    b.loc, name = ops[-1].loc, symbols.unused_name(table, f"{caller.sym_name}_kernel")
    function = func.Func(
        name, FunctionType(types_of(arguments), ()), Region(entry), "private", unless_all_empty(attributes)
    )
    function.no_inline = True
    symbols.insert(table, b.insert(function.with_attributes({KERNEL: UNIT})))
    b.at_end(entry)
    mapping: CloneMap = dict(zip(arguments, entry.arguments, strict=True))
    for op in ops:
        b.clone(op, mapping).set_attribute(KERNEL, None)
    b.insert(func.Return())
    return name


def aliasing_attributes(captured: Sequence[Value], ops: Sequence[Op], aliases: Aliases) -> list[DictionaryAttr]:
    """Inside the caller LLVM could tell its buffers apart; a function that runs `ops` on them has to be told."""
    references = [value for value in captured if _may_refer_to_memory(value)]
    # The ops may reach a buffer in other ways too, as through a reference that they load.
    made = [value for op in ops for value in op.results if _may_refer_to_memory(value)]
    has_unknowns = any(origin.kind == "unknown" for value in made for origin in aliases.origins(value))

    def is_exclusive(value: Value) -> bool:
        if has_unknowns or not is_buffer(value.type):
            return False
        if not all(origin.is_exclusive for origin in aliases.origins(value)):
            return False
        return not any(aliases.may_alias(value, other) for other in references if other is not value)

    return [DictionaryAttr.of({_NOALIAS: UNIT} if is_exclusive(value) else {}) for value in captured]


def _may_refer_to_memory(value: Value) -> bool:
    return not isinstance(value.type, NumberType | ComplexType | VectorType)
