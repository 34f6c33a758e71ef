"""Packing and padding."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import bufferization, linalg, scf, tensor, ub
from pyopt.dialects.transform import relayout
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr
from pyopt.ir.core import Op, OpResult
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.locations import Source
from pyopt.ir.types import ComplexType, Type
from pyopt.rewrite.outcomes import Declined
from pyopt.schedules.failures import Outputs, applied, silenceable, unless_declined
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.schedules.sizes import constant_sizes, listed_sizes, require_available
from pyopt.syntax.parser import Parser
from pyopt.transforms.linalg import packing, pad_hoisting, padding, relayouts
from pyopt.transforms.tiling.parts import tileable


@runs(relayout.Pack)
def pack(step: relayout.Pack, run: Interpreter) -> Outputs:
    if not (targets := run.ops(step.target)):
        return []
    target = targets[0]
    if len(targets) != 1 or not isinstance(target, linalg.StructuredOp):
        raise silenceable(step, f"requires target to map to exactly 1 LinalgOp (got {len(targets)})")
    if (given := len(step.static_packed_sizes)) != len(target.iterators):
        counts = f"({given} vs {len(target.iterators)})"
        raise silenceable(step, f"requires number of packed sizes match the number of loops {counts}")
    sizes = listed_sizes(step, run, step.static_packed_sizes, step.packed_sizes)
    require_available(step, sizes, target)
    made = packing.pack(target, run.at(target).rewriter, sizes)
    return [[unless_declined(made, step.plain_error("data tiling failed")).op]]


@runs_on_each(relayout.PackGreedily)
def pack_greedily(step: relayout.PackGreedily, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.StructuredOp):
        return [None]
    sizes = listed_sizes(step, run, step.static_sizes, step.sizes)
    require_available(step, sizes, target)
    made = packing.pack_product(target, run.rewriter, sizes, step.multiples, step.order)
    return [target if isinstance(made, Declined) else made.op]


def _packed_operand(step: Op, relaid: Op, user: linalg.StructuredOp) -> int:
    """The position of the operand whose layout `relaid` makes or undoes."""
    if isinstance(relaid, linalg.Pack):
        if relaid.result.users != [user]:
            raise silenceable(step, "not a single use by the LinalgOp target")
        return user.operands.index(relaid.result)
    result = relaid.operands[0]
    if not isinstance(result, OpResult) or result.op is not user:
        raise silenceable(step, "not produced by the LinalgOp target")
    packed = user.destination_of(result)
    if not (packed.defined_by(linalg.Pack) and packed.has_one_use):
        raise silenceable(step, "could not find matching pack op")
    return user.input_count + result.index


@runs(relayout.PackTranspose)
def pack_transpose(step: relayout.PackTranspose, run: Interpreter) -> Outputs:
    targets, users = run.ops(step.target), run.ops(step.compute_op)
    if not targets:
        return []
    if len(targets) != 1 or len(users) != 1:
        counts = f"(got {len(targets)} and {len(users)})"
        raise silenceable(step, f"requires target to map to exactly 1 packing op and 1 packed op {counts}")
    [target], [user] = targets, users
    if not isinstance(target, linalg.Relayout):
        raise silenceable(step, "requires target to map to a linalg.pack or linalg.unpack")
    if not isinstance(user, linalg.StructuredOp):
        raise silenceable(step, "requires a LinalgOp target")
    position, orders = _packed_operand(step, target, user), []
    for name, order, old in (("outer", step.outer_perm, target.outer_order), ("inner", step.inner_perm, target.tiles)):
        if len(order) not in (0, len(old)):
            raise silenceable(step, f"invalid {name}_perm").note("target op", target.loc)
        orders.append(order or range(len(old)))
    b = run.at(user).rewriter
    generic = user if isinstance(user, linalg.Generic) else b.replace_with(user, linalg.Generic.spelling_out(user))
    made = applied(packing.transpose_packed(generic, b, position, *orders), step, target)
    return [[made.op], made.packs, made.unpacks]


@runs_on_each(relayout.LowerPack, linalg.Pack)
def lower_pack(step: relayout.LowerPack, target: linalg.Pack, run: Interpreter) -> Made:
    made = relayouts.lower_pack(target, run.rewriter, may_insert=step.may_insert)
    return unless_declined(made, silenceable(target, "cannot lower to pad + expand + transpose"))


@runs_on_each(relayout.LowerUnpack, linalg.Unpack)
def lower_unpack(step: relayout.LowerUnpack, target: linalg.Unpack, run: Interpreter) -> Made:
    return relayouts.lower_unpack(target, run.rewriter, may_extract=step.may_extract)


def _padding_values(step: relayout.Padding, target: Op) -> Sequence[Attribute]:
    values = []
    for given, operand in zip(step.padding_values, target.operands, strict=False):
        element, value = operand.type.scalar, given
        if isinstance(given, StringAttr):
            value = _number_in(given.value, element) or given
            expectation = f"expects a padding that parses to '{element}', got {given}"
        else:
            expectation = f"expects a padding value of type '{element}', got {given}"
        if not (isinstance(value, ub.PoisonAttr) or _is_of_type(value, element)):
            raise step.error(expectation).note("when applied to this op", target.loc)
        values.append(value)
    return values


def _is_of_type(value: Attribute, type: Type) -> bool:
    if isinstance(value, ArrayAttr) and isinstance(type, ComplexType):
        return len(value.elements) == 2 and all(_is_of_type(part, type.element) for part in value.elements)
    return isinstance(value, IntegerAttr | FloatAttr) and value.type is type


def _number_in(text: str, type: Type) -> Attribute | None:
    try:
        return Parser(Source("<padding>", text)).attribute(type)
    except CompileError:
        return None


@runs_on_each(relayout.Pad)
def pad(step: relayout.Pad, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.StructuredOp):
        raise silenceable(step, "expected LinalgOp target").note("target op", target.loc)
    multiples = constant_sizes(step, run, step.static_multiples, step.multiples) or [1] * len(step.padding_dimensions)
    if min(multiples, default=1) < 1:
        raise step.error("expects positive multiples")
    copiers = linalg.Copy, bufferization.MaterializeInDestination
    how = padding.Padding(
        multiples=dict(zip(step.padding_dimensions, multiples, strict=True)),
        values=_padding_values(step, target),
        always=[position for position, flag in enumerate(step.nofold_flags) if flag],
        keeps_dynamic=step.use_prescribed_tensor_shapes,
        copier=next((each for each in copiers if each.name == step.copy_back_op), None),
    )
    error = silenceable(step, "failed to pad op").note("target op", target.loc)
    return unless_declined(padding.pad(target, run.rewriter, how), error)


@runs_on_each(relayout.PadLoops)
def pad_loops(step: relayout.PadLoops, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.StructuredOp):
        is_tileable = not isinstance(tileable(target), Declined)
        problem = "only IndexingMapOpInterface ops supported atm" if is_tileable else "expected TilingInterface target"
        raise silenceable(step, problem).note("target op", target.loc)
    sizes = listed_sizes(step, run, step.static_padding_sizes, step.padding_sizes)
    require_available(step, sizes, target)
    values = _padding_values(step, target)
    made = padding.pad_loops(target, run.rewriter, sizes, values, as_multiples=step.pad_to_multiple_of)
    return unless_declined(made, silenceable(step, "failed to pad op").note("target op", target.loc))[:2]


@runs_on_each(relayout.HoistPad, tensor.Pad)
def hoist_pad(step: relayout.HoistPad, target: tensor.Pad, run: Interpreter) -> Made:
    return [applied(pad_hoisting.hoist_pad(target, run.rewriter, step.num_loops, step.transpose), step, target)]


@runs(relayout.BuildPackingLoops)
def build_packing_loops(step: relayout.BuildPackingLoops, run: Interpreter) -> Outputs:
    targets, loops = run.ops(step.target), run.ops(step.loop)
    if len(targets) != 1 or len(loops) != 1:
        raise step.plain_error(f"requires exactly one target and one loop handle (got {len(targets)} and {len(loops)})")
    [target], [loop] = targets, loops
    if not (isinstance(target, tensor.Pad) and isinstance(loop, scf.For)):
        raise step.plain_error("requires exactly 2 non-null handles").hint("one to a tensor.pad, one to an scf.for")
    made = pad_hoisting.build_packing(target, run.at(target).rewriter, loop, step.transpose)
    built = unless_declined(made, step.plain_error("could not build packing loop nest"))
    return [[built.copies[0] if built.copies else built.pad]]
