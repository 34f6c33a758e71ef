"""`--eliminate-empty-tensors`: computes a tensor in the place into which it will be inserted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.analysis.captures import definitions_to_hoist
from pyopt.dialects import bufferization, linalg, tensor
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op, Use, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import compatible_shapes
from pyopt.ir.values import owner_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.driver import analyze, unit_groups
from pyopt.transforms.bufferize.model import operand_at
from pyopt.transforms.bufferize.options import Options

#: Each writes its first operand into its second.
_INSERTIONS = (tensor.SliceInsertion, bufferization.MaterializeInDestination, linalg.Copy)


@declare_pass("eliminate-empty-tensors", title="EmptyTensorEliminationPass")
def eliminate_empty_tensors(root: Op) -> None:
    """Replace tensor.empty with the destination into which its contents go."""
    options = Options(allow_return_allocs_from_loops=True, bufferize_function_boundaries=root.symbol_table)
    dominance = Dominance()
    for units, recursive in unit_groups(root, options):
        analysis = analyze(options, units, recursive)
        for op in [op for unit in units for op in analysis.ops_in(unit)]:
            if isinstance(op, _INSERTIONS) and analysis.is_in_place((op, 0)):
                for use in list(_empty_uses((op, 0), analysis)):
                    _use_destination(use, op, dominance)


def _empty_uses(source: Use, analysis: Analysis) -> Iterator[Use]:
    """The uses of `tensor.empty` whose whole buffer becomes that of `source`."""
    pending, seen = [source], {operand_at(source)}
    while pending:
        use = pending.pop()
        value = operand_at(use)
        if value.defined_by(tensor.Empty):
            yield use
            continue
        for alias in analysis.origins(value) if analysis.model(owner_of(value)) else ():
            earlier = operand_at(alias.use)
            keeps_type = earlier.type is value.type or isinstance(value.op, CastLike)
            if alias.is_equivalent and keeps_type and earlier not in seen:
                seen.add(earlier)
                pending.append(alias.use)


def _use_destination(use: Use, insertion: Op, dominance: Dominance) -> None:
    empty, (source, destination, *indices) = operand_at(use), insertion.operands
    if not (empty.type.scalar is destination.type.scalar and compatible_shapes(empty.type, source.type)):
        return
    if destination is empty or not (is_tensor(destination.type) or insertion.get_attribute("restrict")):
        return
    needed = [*indices, destination]
    place = _first_place(use, needed, dominance) or _make_room(use[0], needed, dominance)
    if place is None:
        return
    b = Builder.preceding(place)
    b.loc = empty.loc
    if isinstance(insertion, tensor.SliceInsertion):
        destination = b.emit(tensor.ExtractSlice.build(destination, insertion.slice, source.type))
    elif isinstance(insertion, bufferization.MaterializeInDestination) and insertion.restrict:
        # Only one tensor may be made from this memory.
        insertion.restrict = False
        type = tensor.type_of(source).with_shape(linalg.shape_of(destination))
        destination = b.emit(bufferization.ToTensor(destination, type, True, insertion.writable))
    b.after_value(destination)
    use[0].set_operand(use[1], cast_to(b, destination, empty.type))


def _first_place(use: Use, needed: Sequence[Value], dominance: Dominance) -> Op | None:
    """An op before `use` that has all of `needed`: the empty tensor's, or the one after some needed value's."""
    places = [operand_at(use).op]
    places += [value.op.next if value.op else value.block.first for value in needed if value.block]
    for place in filter(None, places):
        is_early = place is use[0] or dominance.properly_dominates(place, use[0])
        # As in MLIR, an argument counts only within its own block.
        is_inside = all(value.op or (value.block and value.block.ancestor_of(place)) for value in needed)
        if is_early and is_inside and all(dominance.is_available(value, place) for value in needed):
            return place
    return None


def _make_room(user: Op, needed: Sequence[Value], dominance: Dominance) -> Op | None:
    """Move the ops that compute `needed` before `user`, if they are later in its block and can go anywhere."""
    if (moved := definitions_to_hoist(needed, user, dominance)) is None:
        return None
    assert user.block
    for op in moved:
        user.block.insert(op, user)
    return user


def compute_inputs_in_outputs(root: Op) -> None:
    """op(ins f(empty), outs y)  ->  op(ins empty, outs f(y)),  where the op is elementwise and overwrites y"""
    analysis, dominance = analyze(Options(allow_return_allocs_from_loops=True), [root], ()), Dominance()
    for op in root.find_all(linalg.StructuredOp):
        for position, value in enumerate(op.input_values if op.is_all_parallel else ()):
            empties = (
                [operand_at(use) for use in _empty_uses((op, position), analysis)] if is_tensor(value.type) else []
            )
            for output in op.destination_positions if empties else ():
                target = op.operands[output]
                is_alike = (
                    all(each.type is target.type for each in (value, *empties)) and op.maps[position] is op.maps[output]
                )
                is_early = all(each.op and dominance.is_available(target, each.op) for each in empties)
                if is_alike and is_early and not op.reads(output) and op.overwrites(output):
                    for each in empties:
                        each.replace_all_uses_with(target)
                    op.set_operand(output, op.operands[position])
                    op.set_operand(position, empties[0])
                    op.payload.arguments[position].replace_all_uses_with(op.payload.arguments[output])
                    break
