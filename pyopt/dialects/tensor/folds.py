"""The folds of tensor ops, and the patterns that look through an op to answer `tensor.dim`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, tensor
from pyopt.dialects.tensor.sizes import before_forgetting, same_entry
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import known_integer
from pyopt.interfaces.reassociation import Reassociating
from pyopt.interfaces.slices import Slice
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import OpResult, Value
from pyopt.ir.elements import DenseElementsAttr, SparseElementsAttr, number_attr
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import INDEX, Type
from pyopt.rewrite.dense import element_at, row_major_position
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter

#: The patterns of `tensor.dim` itself, with which passes clean up the sizes that they ask for.
dim_patterns = PatternSet()


def resized_splat(constant: Attribute | None, type: Type) -> DenseElementsAttr | None:
    """The same splat in another static shape."""
    if isinstance(constant, DenseElementsAttr) and constant.is_splat and isinstance(type, TensorType):
        fits = type.is_static and type.element is constant.type.element
        return DenseElementsAttr(type, constant.data if type.element_count else b"") if fits else None
    return None


def _dense_of(type: TensorType, elements: Sequence[Attribute | None]) -> DenseElementsAttr | None:
    parts = [part for each in elements for part in (each.elements if isinstance(each, ArrayAttr) else [each])]
    numbers = [part for part in parts if isinstance(part, IntegerAttr | FloatAttr)]
    return DenseElementsAttr.of(type, numbers) if len(numbers) == len(parts) and type.is_static else None


def _sparse_element(constant: SparseElementsAttr, indices: tuple[int | None, ...]) -> Attribute | None:
    values, rank = constant.values, len(indices)
    if not isinstance(values, DenseElementsAttr) or not rank or values.number_type is not values.type.element:
        return None
    listed = constant.indices.numbers
    for row in range(len(listed) // rank):
        if listed[row * rank : (row + 1) * rank] == indices:
            return element_at(values, row)
    return number_attr(0, values.number_type)


@folds(tensor.Dim)
def known_size(op: tensor.Dim, constants: Constants) -> Folded:
    """dim(x, i)  ->  the size that the type of x has, or that x was made with"""
    if (dim := op.dim_for(constants[1])) is None:
        return None
    if (size := tensor.type_of(op.source).shape[dim]) != DYNAMIC:
        return IntegerAttr(size, INDEX)
    producer = op.source.op
    if isinstance(producer, tensor.Generate | tensor.ExtractSlice):
        keeps_rank = len(producer.sizes) == tensor.type_of(op.source).rank
        if keeps_rank and isinstance(given := producer.sizes[dim], Value):
            return given
    if (source := before_forgetting(op.source)) is op.source:
        return None
    op.source = source
    return IN_PLACE


@canonical(tensor.Dim)
@dim_patterns(tensor.Dim)
def dim_of_cast(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(cast(x), i)  ->  dim(x, i)"""
    cast = op.source.defined_by(tensor.Cast)
    if cast is None or (isinstance(cast.source.type, TensorType) and not cast.source.type.rank):
        return False
    rewriter.replace_with(op, tensor.Dim(cast.source, op.index))
    return True


@canonical(tensor.Dim)
@dim_patterns(tensor.Dim)
def dim_of_updated(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(update(dest), i)  ->  dim(dest, i)"""
    source = op.source
    if not (isinstance(source, OpResult) and isinstance(source.op, DestinationStyle)):
        return False
    with rewriter.modifying(op):
        op.source = source.op.destination_of(source)
    return True


@canonical(tensor.Dim)
@dim_patterns(tensor.Dim)
def dim_of_reshape(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(reshape(x, shape), i)  ->  shape[i]"""
    if (reshape := op.source.defined_by(tensor.Reshape)) is None:
        return False
    size = rewriter.emit(tensor.Extract(reshape.shape, [op.index]))
    rewriter.replace(op, size if size.type is INDEX else rewriter.emit(arith.IndexCast(size, INDEX)))
    return True


@folds(tensor.Rank)
def known_rank(op: tensor.Rank, constants: Constants) -> Folded:
    """rank(x)  ->  that of its type"""
    return IntegerAttr(op.tensor.type.rank, INDEX) if isinstance(op.tensor.type, TensorType) else None


@folds(tensor.Extract)
def known_element(op: tensor.Extract, constants: Constants) -> Folded:
    """x[i]  ->  the element that x was made with, or that was just inserted at i"""
    source = constants[0]
    if isinstance(source, DenseElementsAttr) and source.is_splat:
        return element_at(source, 0)
    indices = tuple([index.value if isinstance(index, IntegerAttr) else None for index in constants[1:]])
    if None in indices:
        return None
    producer, position = op.tensor.op, row_major_position(indices, tensor.type_of(op.tensor).shape)
    if isinstance(producer, tensor.Insert):
        return producer.scalar if all(map(same_entry, producer.indices, op.indices)) else None
    if position is None:
        return None
    if isinstance(producer, tensor.FromElements):
        return producer.elements[position]
    if isinstance(source, SparseElementsAttr):
        return _sparse_element(source, indices)
    return element_at(source, position) if isinstance(source, DenseElementsAttr) else None


@folds(tensor.Insert)
def insert_into_own_splat(op: tensor.Insert, constants: Constants) -> Folded:
    """insert(c, splat(c))  ->  splat(c)"""
    scalar, dest = constants[:2]
    return dest if isinstance(dest, DenseElementsAttr) and dest.is_splat and element_at(dest, 0) is scalar else None


@folds(tensor.FromElements)
def constant_elements(op: tensor.FromElements, constants: Constants) -> Folded:
    """from_elements(constants)  ->  dense<constants>"""
    return _dense_of(tensor.type_of(op.result), constants)


@folds(tensor.Splat)
def constant_splat(op: tensor.Splat, constants: Constants) -> Folded:
    """splat(c)  ->  dense<c>"""
    type, is_number = tensor.type_of(op.result), isinstance(constants[0], IntegerAttr | FloatAttr)
    return resized_splat(_dense_of(type, constants), type) if is_number else None


@folds(tensor.Gather)
def gather_from_splat(op: tensor.Gather, constants: Constants) -> Folded:
    """gather(dense<c>)  ->  dense<c>"""
    return resized_splat(constants[0], op.result.type)


@folds(tensor.Concat)
def concat_of_one(op: tensor.Concat, constants: Constants) -> Folded:
    """concat(x)  ->  x"""
    return op.inputs[0] if len(op.inputs) == 1 and op.inputs[0].type is op.result.type else None


@folds(tensor.Pad)
def pad_by_nothing(op: tensor.Pad, constants: Constants) -> Folded:
    """pad(x)  ->  x, if the static shape stays"""
    type = tensor.type_of(op.result)
    if type is not op.source.type or not type.is_static or op.nofold:
        return None
    # Amounts that cancel, such as -1 and 1, keep the shape but shift the elements.
    return None if any(map(known_integer, op.low + op.high)) else op.source


def _lists_own_sizes(shape: Value, source: Value) -> bool:
    def is_size(value: Value, dim: int) -> bool:
        if query := value.defined_by(tensor.Dim):
            return query.source is source and query.known_dim == dim
        return constant_integer(value) == tensor.type_of(source).shape[dim]

    listed = shape.defined_by(tensor.FromElements)
    return listed is not None and all(is_size(value, dim) for dim, value in enumerate(listed.elements))


@folds(tensor.Reshape)
def needless_reshape(op: tensor.Reshape, constants: Constants) -> Folded:
    """reshape(reshape(x), s)  ->  reshape(x, s),  and  reshape(x, the shape of x)  ->  x"""
    type = op.result.type
    if splat := resized_splat(constants[0], type):
        return splat
    if inner := op.source.defined_by(tensor.Reshape):
        op.source = inner.source
        return IN_PLACE
    if type is not op.source.type or not isinstance(type, TensorType):
        return None
    return op.source if type.rank <= 1 or _lists_own_sizes(op.shape, op.source) else None


@folds(tensor.ExpandShape, tensor.CollapseShape)
def undone_or_constant_reshape(op: Reassociating, constants: Constants) -> Folded:
    """collapse(expand(x))  ->  x,  the reverse, and reshaped constants"""
    source, type = constants[0], tensor.type_of(op.results[0])
    if isinstance(source, DenseElementsAttr) and type is not op.source.type and type.is_static:
        fits = source.type.element_count == type.element_count and source.type.element is type.element
        return DenseElementsAttr(type, source.data) if fits else None
    return op.undone_source()


def same_slice(first: Slice, second: Slice) -> bool:
    return all(len(a) == len(b) and all(map(same_entry, a, b)) for a, b in zip(first, second, strict=True))


def _is_whole(op: tensor.TensorSlice) -> bool:
    type = tensor.type_of(op.whole)
    return op.part.type is type and same_slice(op.slice, Slice.whole(type.shape))


@folds(tensor.ExtractSlice)
def known_slice(op: tensor.ExtractSlice, constants: Constants) -> Folded:
    """x[all]  ->  x,  and  insert_slice(y, x[s])[s]  ->  y"""
    if splat := resized_splat(constants[0], op.result.type):
        return splat
    if _is_whole(op):
        return op.source
    insert = op.source.defined_by(tensor.InsertSlice)
    if insert and insert.source.type is op.result.type and insert.slice == op.slice:
        return insert.source
    return None


@folds(tensor.InsertSlice)
def needless_insertion(op: tensor.InsertSlice, constants: Constants) -> Folded:
    """Inserting all of a tensor, over an earlier insertion, what was there, or nothing."""
    if _is_whole(op):
        return op.source
    earlier = op.dest.defined_by(tensor.InsertSlice)
    if earlier and earlier.source.type is op.source.type and earlier.slice == op.slice:
        op.dest = earlier.dest
        return IN_PLACE
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract and extract.source is op.dest and extract.slice == op.slice:
        return op.dest
    return op.dest if any(known_integer(size) == 0 for size in op.sizes) else None
