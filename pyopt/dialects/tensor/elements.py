"""Reading and replacing elements: one at a time, or at the places that a tensor of indices lists."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from pyopt.dialects.tensor.shapes import NamedResult, type_of
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.slices import without_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyRankedTensor, Index, SignlessIntegerOrIndex, ranked_tensor_of
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import DENSE_I64S, FLAG
from pyopt.ir.declare.rules import TypesMatch, element_type

_IndexTensor = ranked_tensor_of(SignlessIntegerOrIndex)


class Extract(NamedResult, name="tensor.extract"):
    tensor: Operand = operand(AnyRankedTensor)
    indices: Operands = operands(Index, default=())
    result: Result = inferred()
    syntax = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
    rules = (TypesMatch("result type matches element type of tensor", "tensor", "result", element_type),)
    result_stem = "extracted"

    def verify(self) -> None:
        if len(self.indices) != type_of(self.tensor).rank:
            raise self.error("incorrect number of indices for extract_element")


class Insert(NamedResult, DestinationStyle, name="tensor.insert"):
    scalar: Operand = operand()
    dest: Operand = operand(AnyRankedTensor)
    indices: Operands = operands(Index, default=())
    result: Result = inferred(AnyRankedTensor)
    syntax = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
    rules = (
        TypesMatch("result type matches type of dest", "dest", "result"),
        TypesMatch("scalar type matches element type of dest", "dest", "scalar", element_type),
    )
    result_stem = "inserted"

    @property
    def destination_positions(self) -> range:
        return range(1, 2)

    def verify(self) -> None:
        if len(self.indices) != type_of(self.dest).rank:
            raise self.error("incorrect number of indices")


def _verify_indexed_dims(op: Op, dims: Sequence[int], indices: Value, indexed: Value, role: str) -> None:
    name, rank = f"{op.name.partition('.')[2]}_dims", type_of(indexed).rank
    if not dims:
        raise op.error(f"{name} must be non-empty")
    if len(dims) > rank:
        raise op.error(f"{name} overflow {role} rank")
    if type_of(indices).shape[-1:] != (len(dims),):
        raise op.error(f"{name} length must match the size of last dimension of indices")
    for dim in dims:
        if not 0 <= dim < rank:
            raise op.error(f"{name} value must be {'non-negative' if dim < 0 else f'smaller than {role} rank'}")
    if any(first >= second for first, second in pairwise(dims)):
        raise op.error(f"{name} values must be strictly increasing")


def _verify_slices(op: Op, dims: Sequence[int], indices: Value, indexed: Value, slices: Value, role: str) -> None:
    """`slices` has the leading dimensions of `indices`, and then those of one slice of `indexed`."""
    type, batch = type_of(indexed), type_of(indices).shape[:-1]
    full = type.with_shape((*batch, *[1 if dim in dims else size for dim, size in enumerate(type.shape)]))
    reduced = full.with_shape((*batch, *without_dims(type.shape, dims)))
    if slices.type not in (full, reduced):
        expected = f"expected '{full}' or its rank-reduced variant '{reduced}'"
        raise op.error(f"{role} type mismatch: {expected} (got: '{slices.type}')")


class Gather(NamedResult, name="tensor.gather"):
    source: Operand = operand(AnyRankedTensor)
    indices: Operand = operand(_IndexTensor)
    gather_dims: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = result(AnyRankedTensor)
    unique: Property[bool] = prop(FLAG, default=False)
    syntax = """$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
                attr-dict `:` functional-type(operands, results)"""

    def verify(self) -> None:
        _verify_indexed_dims(self, self.gather_dims, self.indices, self.source, "source")
        _verify_slices(self, self.gather_dims, self.indices, self.source, self.result, "result")


class Scatter(NamedResult, name="tensor.scatter"):
    source: Operand = operand(AnyRankedTensor)
    dest: Operand = operand(AnyRankedTensor)
    indices: Operand = operand(_IndexTensor)
    scatter_dims: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = result(AnyRankedTensor)
    unique: Property[bool] = prop(FLAG, default=False)
    syntax = """$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
                attr-dict `:` functional-type(operands, results)"""

    def verify(self) -> None:
        _verify_indexed_dims(self, self.scatter_dims, self.indices, self.dest, "dest")
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
        _verify_slices(self, self.scatter_dims, self.indices, self.dest, self.source, "source")
