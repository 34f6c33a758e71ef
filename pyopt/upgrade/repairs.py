"""Brings IR that was read from old text up to today's rules, before it is verified."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import chain
from typing import Any, TypeVar

from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, static_part
from pyopt.interfaces.reassociation import REASSOCIATION, ExpandLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr, SymbolRefAttr, bool_attr
from pyopt.ir.core import Op, types_of
from pyopt.ir.declare.fields import SEGMENT_SIZES
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import I32
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.upgrade.forms import decoded
from pyopt.upgrade.names import FUNCTIONS
from pyopt.upgrade.standard_forms import size_query

#: A repair tells whether it changed anything. The op is not yet verified, so it relies on no accessor.
RepairT = TypeVar("RepairT", bound=Callable[[Any], bool])

_REPAIRS: dict[str, list[Callable[[Any], bool]]] = {}
_RENAMED_PROPERTIES = {
    "func.func": {"type": "function_type"},
    "llvm.func": {"type": "function_type"},
    "affine.for": {"lower_bound": "lowerBoundMap", "upper_bound": "upperBoundMap"},
}
_C_INTERFACE = "_mlir_ciface_"


def repair(root: Op) -> bool:
    """Tells whether anything was old."""
    ops, changed = root.walk(post_order=True), False
    for op in ops:
        for each in _REPAIRS.get(op.name, ()):
            changed |= each(op)
    return _rename_runner_functions(ops) or changed


def _repairs(*names: str) -> Callable[[RepairT], RepairT]:
    def register(function: RepairT) -> RepairT:
        for name in names:
            _REPAIRS.setdefault(name, []).append(function)
        return function

    return register


def _rename_runner_functions(ops: list[Op]) -> bool:
    functions = {symbol_name(op): op for op in ops if isinstance(op, FunctionLike)}
    renamed: dict[Attribute, Attribute] = {}
    for prefix in ("", _C_INTERFACE):
        for old, new in FUNCTIONS.items():
            declared = functions.get(prefix + old)
            if declared and prefix + new not in functions and all(region.is_empty for region in declared.regions):
                declared.set_attribute("sym_name", StringAttr(prefix + new))
                renamed[SymbolRefAttr(prefix + old)] = SymbolRefAttr(prefix + new)
    for op in ops if renamed else ():
        op.properties = {name: renamed.get(value, value) for name, value in op.properties.items()}
    return bool(renamed)


@_repairs(*_RENAMED_PROPERTIES)
def _renamed_properties(op: Op) -> bool:
    found = {old: new for old, new in _RENAMED_PROPERTIES[op.name].items() if old in op.attributes}
    for old, new in found.items():
        if new not in op.properties:
            op.set_attribute(new, op.attributes[old])
            op.set_attribute(old, None)
    if found and op.name == "func.func" and all(region.is_empty for region in op.regions):
        op.set_attribute("sym_visibility", StringAttr("private"))
    return bool(found)


@_repairs("memref.alloc", "memref.alloca", "affine.for")
def _missing_segments(op: Op) -> bool:
    """The generic form did not say how the operands divide."""
    if SEGMENT_SIZES in op.properties:
        return False
    if isinstance(op, affine.For):
        bounds = [op.properties.get(name) for name in ("lowerBoundMap", "upperBoundMap")]
        leading = [bound.input_count for bound in bounds if isinstance(bound, AffineMap)]
    else:
        leading = [type.dynamic_count for type in types_of(op.results) if isinstance(type, MemRefType)]
    op.set_attribute(SEGMENT_SIZES, DenseArrayAttr((*leading, len(op.operands) - sum(leading)), I32))
    return False


@_repairs("memref.dim")
def _dimension_attribute(op: memref.Dim) -> bool:
    """The dimension was an attribute."""
    if len(op.operands) != 1 or not isinstance(index := op.attributes.get("index"), IntegerAttr):
        return False
    op.set_operands((*op.operands, index_value(Builder.preceding(op), index.value)))
    op.set_attribute("index", None)
    return True


@_repairs("memref.expand_shape", "tensor.expand_shape")
def _implicit_output_shape(op: ExpandLike) -> bool:
    """A group had at most one dynamic size, which was what its static sizes left of the whole."""
    groups, types = decoded(REASSOCIATION, op.properties.get("reassociation")), types_of(op.results)
    if "static_output_shape" in op.properties or groups is None or len(op.operands) != 1 or len(types) != 1:
        return False
    if not isinstance(type := types[0], ShapedType) or not all(0 <= dim < type.rank for dim in chain(*groups)):
        return False
    b = Builder.preceding(op)
    sizes: list[Mixed] = [*type.shape]
    for position, group in enumerate(groups):
        if len(dynamic := [dim for dim in group if sizes[dim] == DYNAMIC]) > 1:
            raise op.error("needs an output_shape: a group has several dynamic sizes")
        if dynamic:
            whole = b.emit(size_query(op.source, index_value(b, position)))
            static = math.prod(type.shape[dim] for dim in group if dim not in dynamic)
            sizes[dynamic[0]] = b.emit(arith.DivUI(whole, index_value(b, static)))
    op.dynamic_output_shape, op.static_output_shape = dynamic_part(sizes), static_part(sizes)
    return True


@_repairs("linalg.fill", "linalg.copy")
def _one_input_one_output(op: Op) -> bool:
    """It was not yet one of the named ops, which say how their operands divide."""
    if SEGMENT_SIZES not in op.properties and len(op.operands) == 2:
        op.set_attribute(SEGMENT_SIZES, DenseArrayAttr((1, 1), I32))
    return False


@_repairs("module_terminator")
def _module_terminator(op: Op) -> bool:
    op.erase()
    return True


@_repairs("scf.parallel")
def _separate_reductions(op: scf.Parallel) -> bool:
    """Each reduction was an op of its own, and the body ended in a yield."""
    body = op.regions[0].first if op.regions else None
    parts = [inner for inner in body or () if isinstance(inner, scf.Reduce | scf.Yield)]
    if body is None or not parts or (parts == [body.last] and isinstance(body.last, scf.Reduce)):
        return False
    if any(isinstance(part, scf.Yield) and part.operands for part in parts):
        return False
    values = [value for part in parts for value in part.operands]
    joined = body.insert(scf.Reduce(values, [region.take() for part in parts for region in part.regions]))
    joined.loc = parts[0].loc
    for part in parts:
        part.erase()
    return True


@_repairs("tensor.empty")
def _sizes_attribute(op: Op) -> bool:
    """`linalg.init_tensor` repeated its type's shape."""
    found = "static_sizes" in op.attributes
    op.set_attribute("static_sizes", None)
    return found


@_repairs("tensor.pad")
def _padding_yield(op: Op) -> bool:
    """While padding was an op of linalg, so was its terminator."""
    from pyopt.dialects import tensor

    last = next((block.last for region in op.regions for block in region), None)
    if last is None or last.name != "linalg.yield" or len(last.operands) != 1:
        return False
    Rewriter.preceding(last).replace_with(last, tensor.Yield.create(last.operands))
    return True


@_repairs("llvm.intr.memcpy", "llvm.intr.memmove", "llvm.intr.memset")
def _volatile_operand(op: Op) -> bool:
    """Whether the access is volatile was a fourth operand."""
    if len(op.operands) != 4 or (volatile := constant_integer(op.operands[3])) is None:
        return False
    op.set_operands(op.operands[:3])
    op.set_attribute("isVolatile", bool_attr(bool(volatile)))
    return True


@_repairs("llvm.getelementptr")
def _field_numbers(op: Op) -> bool:
    """The number of a struct's field was a value like any other index."""
    from pyopt.dialects import llvm

    assert isinstance(op, llvm.GEP)
    if not op.properties.keys() >= {"elem_type", "rawConstantIndices"}:
        return False
    if op.raw_indices.count(llvm.DYNAMIC_GEP_INDEX) != len(op.operands) - 1:
        return False
    indices, type = op.indices, op.element_type
    for position in range(1, len(indices)):
        field = known_integer(indices[position])
        if isinstance(type, llvm.StructType) and field is not None and 0 <= field < len(type.fields):
            indices[position], type = field, type.fields[field]
        elif isinstance(type, llvm.ArrayType):
            type = type.element
    if changed := indices != op.indices:
        op.set_indices(indices)
    return changed
