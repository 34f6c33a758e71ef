"""`--tosa-to-scf`: lowers branches, loops and scatter."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked
from pyopt.dialects import arith, scf, tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.dialects.tosa.shapes import shape_of
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import INDEX, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

patterns = PatternSet()


def _truth(b: TosaRewriter, condition: Value) -> Value:
    return b.emit(tensor.Extract(condition, [index_value(b, 0) for _ in shape_of(condition) or ()]))


def _cast_all(b: TosaRewriter, values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    """TOSA lets the types on the two sides of a region differ in what they say of shapes; scf does not."""
    return [cast_to(b, value, type) for value, type in zip(values, types, strict=True)]


def _move_graph(b: TosaRewriter, graph: Region, destination: Block, arguments: Sequence[Value]) -> Sequence[Value]:
    """Gives what it yields, and leaves `b` at the end of `destination`."""
    b.at_end(destination)
    for old, new in zip(graph.arguments, _cast_all(b, arguments, types_of(graph.arguments)), strict=True):
        old.replace_all_uses_with(new)
    *ops, end = graph.entry
    for op in ops:
        destination.insert(op)
    return end.operands


@patterns(tosa.If)
def lower_if(op: tosa.If, b: TosaRewriter) -> bool:
    if shape_of(op.condition) is None:
        return False
    types = types_of(op.outputs)
    branch = b.insert(scf.If(_truth(b, op.condition), types, Region(Block()), Region(Block())))
    for graph, region in zip(op.regions, branch.regions, strict=True):
        b.insert(scf.Yield(_cast_all(b, _move_graph(b, graph, region.entry, op.inputs), types)))
    b.replace(op, branch.results)
    return True


@patterns(tosa.While)
def lower_while(op: tosa.While, b: TosaRewriter) -> bool:
    if shape_of(op.cond_graph.entry.terminator.operands[0]) is None:
        return False
    types = types_of(op.body_graph.arguments)
    loop = b.insert(scf.While.build(_cast_all(b, op.inputs, types), types))
    (condition,) = _move_graph(b, op.cond_graph, loop.before.entry, loop.before.arguments)
    b.insert(scf.Condition(_truth(b, condition), loop.before.arguments))
    b.insert(scf.Yield(_cast_all(b, _move_graph(b, op.body_graph, loop.after.entry, loop.after.arguments), types)))
    b.after(loop)
    b.replace(op, _cast_all(b, loop.results, types_of(op.outputs)))
    return True


@patterns(tosa.Scatter)
def lower_scatter(op: tosa.Scatter, b: TosaRewriter) -> bool:
    """Two loops insert one row after another."""
    if not are_ranked(op):
        return False
    batches, rows, channels = (b.fold(tensor.Dim(op.input, index_value(b, axis))) for axis in range(3))
    zero, one = index_value(b, 0), index_value(b, 1)
    outer = b.insert(scf.For.build(zero, batches, one, [op.values]))
    with b.at_end(outer.body.entry):
        batch, so_far = outer.body.arguments
        inner = b.insert(scf.For.build(zero, rows, one, [so_far]))
        b.insert(scf.Yield(inner.results))
        b.at_end(inner.body.entry)
        row, so_far = inner.body.arguments
        place = b.emit(arith.IndexCast(b.emit(tensor.Extract(op.indices, [batch, row])), INDEX))
        sizes, strides = [one, one, channels], [one] * 3
        part = b.emit(tensor.ExtractSlice.build(op.input, Slice([batch, row, zero], sizes, strides)))
        b.insert(
            scf.Yield([b.emit(tensor.InsertSlice.build(part, so_far, Slice([batch, place, zero], sizes, strides)))])
        )
    b.replace(op, cast_to(b, outer.results[0], op.output.type))
    return True


@declare_pass("tosa-to-scf", title="TosaToSCFPass")
def convert_to_scf(root: Op) -> None:
    """Lower TOSA's cond_if, while_loop and scatter to scf."""
    TosaRewriter().convert(root, patterns, ConversionTarget(legal=[Op], illegal=[tosa.ControlFlow, tosa.Scatter]))
