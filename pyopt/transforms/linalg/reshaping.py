"""Gives a Linalg op operands of another shape: flat, or transposed."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import PARALLEL, RECORDED_MAPS
from pyopt.dialects.linalg.roles import is_elementwise
from pyopt.dialects.memref.layouts import collapsed_type
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import Mixed, dynamic_part
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.decompose import updated
from pyopt.transforms.tiling.parts import copy_on, permuted


def flatten(op: linalg.StructuredOp, b: Rewriter) -> linalg.StructuredOp | Declined:
    """op(x)  ->  expand(op(collapse(x))),  for an elementwise op"""
    rank = len(op.iterators)
    if rank <= 1:
        return op
    group = (tuple(range(rank)),)
    if not is_elementwise(op) or not all(map.is_identity or not map.results for map in op.maps):
        return Declined("it transposes or broadcasts an operand")
    if any(
        isinstance(value.type, MemRefType) and value.type.rank and not collapsed_type(value.type, group, certain=True)
        for value in op.operands
    ):
        return Declined("a buffer is not known to be contiguous")
    b.before(op)
    sizes = sizes_of(b, op.operands[-1])
    operands = [
        b.emit((tensor if is_tensor(value.type) else memref).CollapseShape.build(value, group))
        if map.results
        else value
        for value, map in zip(op.operands, op.maps, strict=True)
    ]
    flat = copy_on(b, op, operands)
    maps = tuple([AffineMap.selecting(range(bool(map.results)), 1) for map in op.maps])
    if isinstance(flat, linalg.Generic):
        flat.indexing_maps, flat.iterator_types = maps, (PARALLEL,)
    elif isinstance(flat, linalg.WithCustomMaps):
        flat.indexing_maps = maps
    elif isinstance(flat, linalg.Transpose):
        flat.permutation = (0,)
    flat.set_attribute(RECORDED_MAPS, None)
    _restore_indices(flat, b, sizes)
    b.replace(
        op,
        [
            b.emit(tensor.ExpandShape.build(new, group, sizes, old.type))
            for old, new in zip(op.results, flat.results, strict=True)
        ],
    )
    return flat


def _restore_indices(flat: linalg.StructuredOp, b: Rewriter, sizes: Sequence[Mixed]) -> None:
    if not (old := flat.index_ops):
        return
    with b.before(flat):
        radices = [index_value(b, size) for size in sizes]
    with b.at_start(flat.payload):
        rest, digits = b.emit(linalg.Index(0)), []
        for radix in reversed(radices[1:]):
            digits.append(b.fold(arith.RemSI(rest, radix)))
            rest = b.fold(arith.DivSI(rest, radix))
    for index in old:
        b.replace(index, [rest, *reversed(digits)][index.dim])


def _transposed(b: Builder, value: Value, order: Sequence[int]) -> Value:
    shape = linalg.shape_of(value)
    sizes = [size_of(b, value, dim) for dim in order]
    if is_tensor(value.type):
        target: Op = tensor.Empty.build(sizes, value.type.scalar)
    else:
        target = memref.Alloc(MemRefType(tuple(permuted(shape, order)), value.type.scalar), dynamic_part(sizes))
    return updated(b.insert(linalg.Transpose.build(value, b.emit(target), order)))


def transpose_factor(op: Op, b: Rewriter, position: int) -> Op | Declined:
    """matmul(a, b)  ->  matmul(transpose(a), b),  with a map that reads it transposed"""
    if not (isinstance(op, linalg.Matmul | linalg.BatchMatmul) and op.is_on_tensors and op.maps == op.default_maps):
        return Declined("it must be a matmul or batch_matmul on tensors, with the usual maps")
    b.before(op)
    *batch, row, column = range(len(linalg.shape_of(op.operands[position])))
    operands, maps, order = list(op.operands), list(op.maps), [*batch, column, row]
    operands[position] = _transposed(b, operands[position], order)
    maps[position] = maps[position].replace(results=tuple(permuted(maps[position].results, order)))
    new = copy_on(b, op, operands)
    new.indexing_maps = tuple(maps)
    b.replace(op, new.results)
    return new


def transpose_filter(op: Op, b: Rewriter) -> Op | Declined:
    """conv_2d_nhwc_fhwc(x, w)  ->  conv_2d_nhwc_hwcf(x, transpose(w))"""
    if not isinstance(op, linalg.Conv2DNhwcFhwc | linalg.Conv2DNhwcFhwcQ):
        return Declined("it is no conv_2d_nhwc_fhwc")
    b.before(op)
    inputs = [op.inputs[0], _transposed(b, op.inputs[1], (1, 2, 3, 0)), *op.inputs[2:]]
    kind = linalg.Conv2DNhwcHwcf if isinstance(op, linalg.Conv2DNhwcFhwc) else linalg.Conv2DNhwcHwcfQ
    return b.replace_with(op, kind.build(inputs, op.outputs[0], op.steps_like(), op.loc))
