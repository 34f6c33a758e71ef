"""`--linalg-evaluate-constants`: what a model computes from its weights alone is computed once, by running it.

It is a pass of the back end, since it compiles those ops for this machine, with every access checked.
"""

from __future__ import annotations

import ctypes
from collections.abc import Collection, Sequence

from pyopt.backend.codegen.processes import run_in_helper
from pyopt.backend.failures import RunError
from pyopt.backend.hosting.support import free
from pyopt.backend.images import build_image
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower
from pyopt.conversions.to_llvm.representations import NOT_ALLOCATED
from pyopt.dialects import arith, cf, func, linalg, llvm, tensor
from pyopt.ir import builtin
from pyopt.ir.attributes import to_unsigned
from pyopt.ir.core import Block, CloneMap, Op, Region, Value, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr, element_size
from pyopt.ir.shaped import TensorType, size_product
from pyopt.ir.types import FunctionType, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.accesses import only_moves_elements

_VIEWS = (tensor.CollapseShape, tensor.ExpandShape, tensor.ExtractSlice, tensor.Cast)
_WORK = (linalg.StructuredOp, tensor.Pad, tensor.Concat, tensor.InsertSlice)
_SOURCES = (arith.Constant, tensor.Empty)
#: For fewer elements in all, compiling takes longer than many calls would save. For more, it pays to optimize.
_FEW_ELEMENTS, _MANY_ELEMENTS = 1 << 8, 1 << 20
#: No op may take more steps than this, beyond the elements of its largest operand.
_MOST_STEPS = 1 << 24
#: A result is kept if it has at most this many elements more than the constants that it comes from.
_MOST_GROWTH = 1 << 18


@declare_pass("linalg-evaluate-constants", title="LinalgEvaluateConstants")
def evaluate_constants(root: Op) -> None:
    """Compute now the tensors that a function makes from constants alone, to use with its arguments."""
    for function in root.find_all(func.Func):
        if not function.is_external and function.argument_types:
            _evaluate_in(function.body.entry)


def _inputs_of(op: Op) -> list[Value]:
    used = [value for inner in op.walk() for value in inner.operands]
    return [value for value in used if not any(region.defines(value) for region in op.regions)]


def _size(value: Value) -> int:
    return value.type.element_count if isinstance(value.type, TensorType) else 1


def _can_run(op: Op) -> bool:
    is_scalar = op.elementwise and op.pure and not any(isinstance(value.type, TensorType) for value in op.results)

    def is_plain(value: Value) -> bool:
        type = value.type
        is_static = not isinstance(type, TensorType) or (type.is_static and not type.encoding)
        element = type.element if isinstance(type, TensorType) else type
        return is_static and isinstance(element, NumberType) and element.bits in (1, 8, 16, 32, 64)

    if not (
        op.results
        and (is_scalar or isinstance(op, (*_VIEWS, *_WORK, *_SOURCES)))
        and all(map(is_plain, (*op.operands, *op.results)))
    ):
        return False
    if isinstance(op, linalg.StructuredOp) and size_product(op.static_trip_counts()) > _MOST_STEPS + max(
        map(_size, op.operands)
    ):
        return False
    return all(not inner.regions and (isinstance(inner, cf.Assert) or inner.effects() == ()) for inner in op.walk()[1:])


def _evaluate_in(block: Block) -> None:
    #: For each op that needs only constants, the stored constants that it needs.
    sources: dict[Op, frozenset[Value]] = {}
    for op in block:
        inputs = _inputs_of(op) if all(value.op in sources for value in op.operands) and _can_run(op) else None
        if inputs is not None and all(value.op in sources for value in inputs):
            is_stored = isinstance(op, arith.Constant) and not (
                isinstance(op.value, ElementsAttr) and op.value.is_splat
            )
            sources[op] = frozenset(op.results if is_stored else ()).union(
                *[sources[value.op] for value in inputs if value.op]
            )
    wanted = _worth_keeping([op for op in block if op not in sources and isinstance(op, linalg.StructuredOp)], sources)
    ops = _needed_for(wanted)
    work = sum(_size(value) for op in ops if isinstance(op, _WORK) for value in op.results)
    if work < _FEW_ELEMENTS:
        return
    ordered = [op for op in block if op in ops]
    try:
        contents = _run(ordered, wanted, opt_level=int(work > _MANY_ELEMENTS))
    except (CompileError, RunError):
        # The program itself will fail in the same way.
        return
    for value, data in zip(wanted, contents, strict=True):
        assert value.op
        constant = arith.Constant(DenseElementsAttr(tensor.type_of(value), data))
        value.replace_all_uses_with(Rewriter.preceding(value.op).emit(constant))
    for op in reversed(ordered):
        if op.is_unused:
            op.erase()


def _worth_keeping(consumers: Sequence[Op], sources: dict[Op, frozenset[Value]]) -> list[Value]:
    """Views cost nothing, nor do copies that a Linalg op can read through. Broadcasts and masks stay small."""
    wanted: dict[Value, None] = {}
    pending = [(value, True) for op in consumers for value in _inputs_of(op)]
    seen = set(pending)
    for value, can_be_fused in pending:
        op = value.op
        if op is None or op not in sources:
            continue
        is_copy = isinstance(op, linalg.StructuredOp) and only_moves_elements(op)
        read = max((_size(each) for each in op.input_values), default=0) if isinstance(op, linalg.StructuredOp) else 0
        is_free = not isinstance(op, _WORK) or (is_copy and (can_be_fused or read < _size(value)))
        if not is_free and 0 < _size(value) <= sum(map(_size, sources[op])) + _MOST_GROWTH:
            wanted[value] = None
            continue
        fresh = [(each, isinstance(op, linalg.StructuredOp)) for each in _inputs_of(op)]
        pending += [each for each in dict.fromkeys(fresh) if each not in seen]
        seen.update(fresh)
    return list(wanted)


def _needed_for(values: Collection[Value]) -> set[Op]:
    ops: set[Op] = set()
    pending = list(values)
    for value in pending:
        if value.op and value.op not in ops:
            ops.add(value.op)
            pending += _inputs_of(value.op)
    return ops


def _run(ops: Sequence[Op], wanted: Sequence[Value], opt_level: int) -> list[bytes]:
    module, body, b = builtin.Module(Region(Block())), Block(), Rewriter()
    b.at_end(module.regions[0].entry)
    b.insert(func.Func("constants", FunctionType((), types_of(wanted)), Region(body)))
    b.at_end(body)
    mapping: CloneMap = {}
    for op in ops:
        b.clone(op, mapping)
    b.insert(func.Return([mapping[value] for value in wanted]))
    lower(module, Settings(opt_level, threads=1, fast_math=False, guarded=True, checked=True))
    (function,) = [op for op in module.find_all(llvm.Func) if op.sym_name == "constants"]
    code = LoadedModule(build_image(module, [function], opt_level, run=run_in_helper), frees_on_failure=True)
    words = (to_unsigned(word, 64) for word in code.function(function)([]))
    contents, buffers = [], set()
    for value in wanted:
        type = tensor.type_of(value)
        allocated, aligned, *_ = [next(words) for _ in range(3 + 2 * type.rank)]
        contents.append(
            bytes((ctypes.c_char * (type.element_count * element_size(type.element))).from_address(aligned))
        )
        buffers.add(allocated)
    for address in buffers - {NOT_ALLOCATED}:
        free(address)
    return contents
