"""`--drop-equivalent-buffer-results` and `--buffer-results-to-out-params`: functions that return fewer buffers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from pyopt.analysis.buffer_flow import freeing_ops
from pyopt.dialects import func, memref
from pyopt.dialects.bufferization.buffers import any_layout_type, cast_buffer
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.slices import without_dims
from pyopt.ir.attributes import DictionaryAttr, UnitAttr
from pyopt.ir.core import BlockArgument, Op, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import ops_in_scope, symbol_references
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.models.functions import returns_of


def _changeable(module: Op, *, public: bool = False) -> Iterator[tuple[func.Func, list[func.Call]]]:
    """The functions with a body that nothing but calls refer to, each with those calls."""
    calls: dict[str, list[func.Call]] = {}
    referenced: set[str] = set()
    for op in ops_in_scope(module):
        if isinstance(op, func.Call):
            calls.setdefault(op.callee, []).append(op)
        else:
            referenced.update(reference.root for reference in symbol_references(op))
    for op in module.regions[0].entry:
        if not isinstance(op, func.Func) or op.is_external or op.sym_name in referenced:
            continue
        if public or op.visibility != "public":
            yield op, calls.get(op.sym_name, [])


def _drop_results(function: func.Func, positions: Collection[int]) -> None:
    function.res_attrs = unless_all_empty(without_dims(function.result_attributes, positions))
    function.function_type = function.function_type.replace(results=without_dims(function.result_types, positions))
    for op in returns_of(function):
        op.set_operands(without_dims(op.values, positions))


def _call_again(call: func.Call, function: func.Func, extra: Sequence[Value] = ()) -> func.Call:
    new = func.Call(call.callee, [*call.arguments, *extra], function.result_types, no_inline=call.no_inline)
    return Rewriter.preceding(call).insert(new)


def _replace_call(call: func.Call, new: func.Call, known: dict[int, Value]) -> None:
    """`known` has a value for each result that `new` lacks."""
    b, results = Rewriter.preceding(call), iter(new.results)
    values = [known[old.index] if old.index in known else next(results) for old in call.results]
    b.replace(call, [cast_buffer(b, value, old.type) for value, old in zip(values, call.results, strict=True)])


def _before_casts(value: Value) -> Value:
    while isinstance(value.op, memref.Cast):
        value = value.op.source
    return value


@declare_pass("drop-equivalent-buffer-results", title="DropEquivalentBufferResultsPass", anchor="builtin.module")
def drop_equivalent_results(root: Op) -> None:
    """Remove the results of private functions that are one of their arguments."""
    for function, calls in _changeable(root):
        returns, parameters = returns_of(function), {}
        for position in range(len(function.result_types)):
            returned = {_before_casts(op.values[position]) for op in returns}
            if len(returned) == 1 and isinstance(value := returned.pop(), BlockArgument) and value.owner.is_entry:
                parameters[position] = value.index
        if not parameters:
            continue
        _drop_results(function, parameters)
        for call in calls:
            known = {position: call.arguments[index] for position, index in parameters.items()}
            _replace_call(call, _call_again(call, function), known)


@declare_pass("buffer-results-to-out-params", title="BufferResultsToOutParamsPass", anchor="builtin.module")
def results_to_out_params(
    root: Op,
    *,
    add_result_attr: bool = option(False, "Mark each new parameter 'bufferize.result'"),
    hoist_dynamic_allocs: bool = option(False, "Let callers allocate results whose sizes are parameters"),
    hoist_static_allocs: bool = option(False, "Compute results of static shape in the caller's buffer"),
    modify_public_functions: bool = option(False, "Also change the signatures of public functions"),
) -> None:
    """Let functions write their memref results to buffers that callers pass."""
    for function, calls in _changeable(root, public=modify_public_functions):
        types = {index: type for index, type in enumerate(function.result_types) if isinstance(type, MemRefType)}
        if not types:
            continue
        sizes: dict[int, Sequence[int]] = {}
        for position, type in types.items():
            if type.layout and type is not any_layout_type(type, type.memory_space):
                raise function.plain_error("cannot create out param for result with unsupported layout")
            parameter = _add_parameter(function, position, add_result_attr)
            may_hoist = hoist_static_allocs if type.is_static else hoist_dynamic_allocs
            if may_hoist and (allocation := _hoistable(function, position, calls)):
                sizes[position] = [size.index for size in allocation.operands if isinstance(size, BlockArgument)]
                Rewriter().replace(allocation, parameter)
                continue
            for op in returns_of(function):
                Rewriter.preceding(op).insert(memref.Copy(op.values[position], parameter))
        _drop_results(function, types)
        if calls and any(len(sizes.get(position, ())) != type.dynamic_count for position, type in types.items()):
            first, *others = [
                call.plain_error("cannot create out param for dynamically shaped result") for call in calls
            ]
            raise first.followed_by(*others)
        for call in calls:
            buffers = {position: _allocate_for(call, type, sizes.get(position, ())) for position, type in types.items()}
            _replace_call(call, _call_again(call, function, list(buffers.values())), buffers)


def _add_parameter(function: func.Func, position: int, is_marked: bool) -> Value:
    """The parameter for a result, which takes over its attributes."""
    type = function.result_types[position]
    attributes = function.result_attributes[position].as_dict() | (
        {"bufferize.result": UnitAttr()} if is_marked else {}
    )
    function.arg_attrs = unless_all_empty([*function.argument_attributes, DictionaryAttr.of(attributes)])
    function.function_type = function.function_type.replace(inputs=(*function.argument_types, type))
    return function.body.entry.add_argument(type, function.loc)


def _hoistable(function: func.Func, position: int, calls: Sequence[func.Call]) -> Op | None:
    """The allocation that every return gives at `position`, if its callers could make it instead."""
    returned = {op.values[position] for op in returns_of(function)}
    buffer = returned.pop() if len(returned) == 1 else None
    if buffer is None or not isinstance(buffer.op, memref.AllocLike) or freeing_ops(buffer):
        return None
    are_parameters = all(size.op is None and size.block is function.body.entry for size in buffer.op.operands)
    return buffer.op if are_parameters or not calls else None


def _allocate_for(call: func.Call, type: MemRefType, size_positions: Sequence[int]) -> Value:
    b = Rewriter.preceding(call)
    sizes = [call.arguments[position] for position in size_positions]
    return cast_buffer(b, b.emit(memref.Alloc(type.replace(layout=None), sizes)), type)
