"""Folds and patterns of the ops that read and write single elements at known positions."""

from __future__ import annotations

from itertools import product

from pyopt.dialects.vector.elements import POISON_INDEX, Extract, FromElements, Insert
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter

#: A larger constant is not copied in order to change one element.
_MAX_COPIED_ELEMENTS = 256


def _element_number(op: Extract | Insert) -> int | None:
    """Which element it reads or writes, counting row by row, if that is one and is known."""
    type = (op.source if isinstance(op, Extract) else op.dest).type
    assert isinstance(type, VectorType)
    position = op.static_position
    if op.dynamic_position or POISON_INDEX in position or len(position) != type.rank or type.is_scalable:
        return None
    number = 0
    for index, size in zip(position, type.shape, strict=True):
        number = number * size + index
    return number


@folds(Extract)
def extract_known_element(op: Extract, constants: Constants) -> Folded:
    """extract(insert(x, v, i), i)  ->  x,  also of constants and `from_elements`"""
    number = _element_number(op)
    if number is None or isinstance(op.result.type, VectorType):
        return None
    source = op.source
    while (insertion := source.defined_by(Insert)) and (written := _element_number(insertion)) is not None:
        if written == number:
            return None if isinstance(insertion.value.type, VectorType) else insertion.value
        source = insertion.dest
    if whole := source.defined_by(FromElements):
        return whole.elements[number]
    if isinstance(constant := constants[0] or constant_of(source), DenseElementsAttr):
        return constant.splat or constant.elements()[number]
    return None


@folds(Insert)
def insert_into_constant(op: Insert, constants: Constants) -> Folded:
    element, whole, number = constants[0], constants[1], _element_number(op)
    if number is None or not (isinstance(element, IntegerAttr | FloatAttr) and isinstance(whole, DenseElementsAttr)):
        return None
    if whole.type.element_count > _MAX_COPIED_ELEMENTS and not op.dest.has_one_use:
        return None
    elements = whole.elements()
    elements[number] = element
    return DenseElementsAttr.of(whole.type, elements)


@canonical(Insert)
def insert_every_element(op: Insert, rewriter: Rewriter) -> bool:
    """A chain of insertions that leaves nothing of the vector  ->  from_elements"""
    type = op.result.type
    assert isinstance(type, VectorType)
    if type.is_scalable or any(isinstance(user, Insert) and user.dest is op.result for user in op.result.users):
        return False
    elements: dict[tuple[int, ...], Value] = {}
    insertion: Insert | None = op
    while insertion and len(elements) < type.element_count:
        is_private = insertion is op or insertion.result.has_one_use
        if not is_private or _element_number(insertion) is None or isinstance(insertion.value.type, VectorType):
            return False
        elements.setdefault(insertion.static_position, insertion.value)
        insertion = insertion.dest.defined_by(Insert)
    if len(elements) < type.element_count:
        return False
    rewriter.replace_with(op, FromElements([elements[each] for each in product(*map(range, type.shape))], type))
    return True
