"""`--linalg-fuse-elementwise-ops`: computes a tensor's elements where they are used, so that it need not exist."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import TypeVar

from pyopt.dialects import affine, arith, linalg, tensor
from pyopt.dialects.linalg.patterns import dialect_patterns, erase_identity
from pyopt.dialects.tensor.reshape_patterns import reshape_patterns
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import CloneMap, Op, OpResult
from pyopt.ir.elements import DenseElementsAttr, element_size
from pyopt.ir.shaped import TensorType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.expansion import expansion_patterns
from pyopt.transforms.linalg.operands import cover_all_loops, has_one_use, operand_patterns, rebuilt

T = TypeVar("T")

#: A longer body is not fused further: each step along a chain copies all that has been fused so far.
_MAX_PRODUCER_OPS = 256

_fusion_patterns = PatternSet()
_constant_patterns = PatternSet()


@declare_pass("linalg-fuse-elementwise-ops", title="LinalgElementwiseOpFusionPass")
def fuse_elementwise_ops(
    root: Op, *, resolve_dims: bool = option(False, "Ask a result's destination for its sizes, so that more can fuse")
) -> None:
    """Merge generic ops on tensors into their consumers, moving reshapes out of the way."""
    clean_up = PatternSet(canonical_patterns_of(affine.Apply), reshape_patterns, dialect_patterns)
    clean_up(linalg.Generic)(erase_identity)
    patterns = PatternSet(_fusion_patterns, operand_patterns, expansion_patterns, clean_up, _constant_patterns)
    if resolve_dims:
        patterns(tensor.Dim)(measure_destination)
    apply_greedily(root, patterns, top_down=True)


def measure_destination(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(op(outs = t))  ->  dim(t)"""
    source = op.source
    if not (isinstance(source, OpResult) and isinstance(source.op, linalg.StructuredOp)):
        return False
    rewriter.replace_with(op, tensor.Dim(source.op.destination_of(source), op.index))
    return True


def _is_idempotent(op: linalg.Generic, position: int) -> bool:
    """Whether a second update of this output changes nothing: it is overwritten, or only clamped."""
    previous, update = op.payload.arguments[position], op.yielded[position - op.input_count].op
    is_clamped = isinstance(update, arith.IntExtremum | arith.FloatExtremum) and previous.users == [update]
    return not previous.uses or is_clamped


class _Fusion:
    """A producer, and the consumer whose operand at `position` is one of its results."""

    def __init__(self, producer: linalg.Generic, consumer: linalg.Generic, position: int, loops: AffineMap) -> None:
        self.producer, self.consumer, self.position = producer, consumer, position
        #: From the loops of the consumer to those of the producer.
        self.loops = loops
        self.producer_maps = [map.compose(loops) for map in producer.maps]
        self.kept = self._outputs_to_keep()

    def _outputs_to_keep(self) -> list[int]:
        """The positions of the producer's outputs that it reads, or that alone give the size of a loop."""
        producer, kept, dropped = self.producer, [], set()
        others = [map for position, map in enumerate(self.consumer.maps) if position != self.position]
        most_loops = max(len(producer.iterators), len(self.consumer.iterators))
        for position in producer.destination_positions:
            remaining = [map for at, map in enumerate(producer.maps) if at != position and at not in dropped] + others
            count = max((map.dim_count for map in remaining), default=most_loops)
            if producer.reads(position) or not cover_all_loops(remaining, count):
                kept.append(position)
            else:
                dropped.add(position)
        return kept

    def arranged(self, of_producer: Sequence[T], of_consumer: Sequence[T]) -> tuple[list[T], list[T]]:
        """From something for each operand of the two ops, that for each input and each output of the fused one."""
        before, after = of_consumer[: self.position], of_consumer[self.position + 1 : self.consumer.input_count]
        inputs = [*before, *of_producer[: self.producer.input_count], *after]
        return inputs, [*[of_producer[position] for position in self.kept], *of_consumer[self.consumer.input_count :]]

    def is_valid(self) -> bool:
        inputs, outputs = self.arranged(self.producer_maps, self.consumer.maps)
        # An output of the producer is updated again each time that the consumer comes back to its element.
        repeats = not self.consumer.maps[self.position].is_permutation
        if repeats and not all(_is_idempotent(self.producer, position) for position in self.kept):
            return False
        sizing = inputs + (outputs if self.consumer.is_all_parallel else outputs[len(self.kept) :])
        return cover_all_loops(sizing, len(self.consumer.iterators))

    def apply(self, rewriter: Rewriter) -> None:
        producer, consumer = self.producer, self.consumer
        input_maps, output_maps = self.arranged(self.producer_maps, consumer.maps)
        operands = self.arranged(producer.operands, consumer.operands)
        fused = rewriter.insert(linalg.Generic.build(*operands, input_maps + output_maps, consumer.iterators))
        inputs, outputs = self.arranged(producer.payload.arguments, consumer.payload.arguments)
        mapping: CloneMap = dict(zip(inputs + outputs, fused.payload.arguments, strict=True))
        rewriter.at_end(fused.payload)
        if producer.index_ops:
            variables = [rewriter.emit(linalg.Index(loop)) for loop in range(len(consumer.iterators))]
            for index in producer.index_ops:
                selected = self.loops.replace(results=(self.loops.results[index.dim],))
                mapping[index.result] = rewriter.emit(affine.Apply(selected, variables))
        for op in producer.payload.without_terminator():
            if not isinstance(op, linalg.Index):
                rewriter.clone(op, mapping)
        produced = [mapping.get(value, value) for value in producer.yielded]
        consumed = producer.results.index(consumer.operands[self.position])
        mapping[consumer.payload.arguments[self.position]] = produced[consumed]
        for op in consumer.payload.without_terminator():
            rewriter.clone(op, mapping)
        kept = [produced[position - producer.input_count] for position in self.kept]
        rewriter.insert(linalg.Yield(kept + [mapping.get(value, value) for value in consumer.yielded]))
        rewriter.replace(consumer, fused.results[len(kept) :])


@_fusion_patterns(linalg.Generic)
def fuse_producer(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(generic(x) { f }) { g }  ->  generic(x) { g . f }, if nothing else uses the inner one"""
    return any(
        value.op and has_one_use(value.op) and fuse_operand(op, position, rewriter)
        for position, value in enumerate(op.inputs)
    )


def fuse_operand(op: linalg.Generic, position: int, rewriter: Rewriter) -> bool:
    """Compute an input's elements in the op's own body, if that is right. Whether it pays is for the caller to say."""
    value = op.operands[position]
    producer = value.defined_by(linalg.Generic)
    if producer is None or len(list(producer.payload)) > _MAX_PRODUCER_OPS:
        return False
    assert isinstance(value, OpResult)
    written = producer.destination_maps[value.index]
    inverse = written.inverse_permutation() if written.is_permutation else None
    if not (inverse and producer.is_all_parallel and is_effect_free(producer)):
        return False
    fusion = _Fusion(producer, op, position, inverse.compose(op.maps[position]))
    if not fusion.is_valid():
        return False
    fusion.apply(rewriter)
    return True


@_fusion_patterns(linalg.Generic)
def read_filled_value(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(fill(v)) { f(x) }  ->  generic(fill(v)) { f(v) }"""
    changed = False
    for value, argument in zip(op.inputs, op.payload.arguments, strict=False):
        if argument.uses and (fill := value.defined_by(linalg.Fill)):
            rewriter.replace_uses(argument, fill.value)
            changed = True
    return changed


@_fusion_patterns(linalg.Generic)
def inline_constant(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(dense<c>, rest) { f(x) }  ->  generic(rest) { f(c) }"""
    for position, value in enumerate(op.inputs if op.is_on_tensors else ()):
        scalar = constant_of(value)
        if isinstance(scalar, DenseElementsAttr) and isinstance(value.type, TensorType):
            scalar = scalar.splat
        if not isinstance(scalar, IntegerAttr | FloatAttr):
            continue
        kept = [other for other in range(len(op.operands)) if other != position]
        if not cover_all_loops([op.maps[other] for other in kept], len(op.iterators)):
            return False
        if number := arith.materialize_constant(scalar, scalar.type):
            rewriter.replace_uses(op.payload.arguments[position], rewriter.emit(number))
            rewriter.replace(op, rebuilt(op, kept, rewriter).results)
            return True
    return False


@_fusion_patterns(linalg.Generic)
def overwrite_empty(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(outs x)  ->  generic(outs empty), if no element of x survives"""
    changed = False
    for position, value in zip(op.destination_positions, op.outputs, strict=True):
        type = value.type
        if not isinstance(type, TensorType) or type.encoding or isinstance(value.op, tensor.Empty):
            continue
        if not op.reads(position) and op.overwrites(position):
            with rewriter.modifying(op):
                op.set_operand(position, rewriter.emit(tensor.Empty.build(sizes_of(rewriter, value), type.element)))
            changed = True
    return changed


@_constant_patterns(linalg.StructuredOp)
def permute_constant(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """transpose(dense<...>)  ->  dense<...>, for any op that only permutes a constant with no other use"""
    if len(op.operands) != 2 or len(op.results) != 1 or op.payload.terminator.previous:
        return False
    source, type = constant_of(op.operands[0]), tensor.type_of(op.results[0])
    if not (isinstance(source, DenseElementsAttr) and op.operands[0].has_one_use and type.is_static):
        return False
    if op.yielded[0] is not op.payload.arguments[0] or not all(map.is_permutation for map in op.maps):
        return False
    data, size = source.data, element_size(type.element)
    if not source.is_splat:
        shape, (read, written) = source.type.shape, op.maps
        strides = {loop: size * math.prod(shape[dim + 1 :]) for dim, loop in enumerate(read.results)}
        steps = [
            range(0, count * strides[loop], strides[loop] or 1)
            for loop, count in zip(written.results, type.shape, strict=True)
        ]
        data = b"".join([data[(start := sum(parts)) : start + size] for parts in product(*steps)])
    rewriter.replace_with(op, arith.Constant(DenseElementsAttr(type, data)))
    return True
