"""Functions, calls and returns, for `bufferize-function-boundaries`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product

from pyopt.dialects import bufferization, func, memref
from pyopt.dialects.bufferization.buffers import any_layout_type, cast_or_copy, contiguous_type
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import FALSE, ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr
from pyopt.ir.core import BlockArgument, Op, OpResult, Value
from pyopt.ir.shaped import MemRefType, StridedLayout
from pyopt.ir.types import FunctionType, Type
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.model import Alias, Model, TypeSearch, tensor_positions
from pyopt.transforms.bufferize.models.control_flow import WithBranches
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.queries import FunctionSummary, Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer

_ACCESS = {(False, False): "none", (True, False): "read", (False, True): "write", (True, True): "read-write"}


def returns_of(function: func.Func) -> list[func.Return]:
    return [block.last for block in function.body if isinstance(block.last, func.Return)]


def _tensors_among(types: Sequence[Type]) -> list[int]:
    return [position for position, type in enumerate(types) if is_tensor(type)]


def callees_first(functions: Sequence[func.Func]) -> tuple[list[func.Func], list[func.Func]]:
    """The functions, each after those to which it passes or from which it gets tensors; and those that recurse."""
    with_tensors = {
        each.sym_name: each for each in functions if _tensors_among((*each.argument_types, *each.result_types))
    }
    callers: dict[func.Func, list[func.Func]] = {function: [] for function in functions}
    waiting = {}
    for function in functions:
        names = dict.fromkeys(call.callee for call in function.find_all(func.Call) if call.callee in with_tensors)
        waiting[function] = len(names)
        for name in names:
            callers[with_tensors[name]].append(function)
    ordered, ready = [], [function for function in functions if not waiting[function]]
    while ready:
        ordered.append(function := ready.pop())
        for caller in callers[function]:
            waiting[caller] -= 1
            ready += [caller] * (not waiting[caller])
    return ordered, [function for function in functions if waiting[function]]


def summarize(function: func.Func, analysis: Analysis) -> FunctionSummary:
    inputs, outputs = _tensors_among(function.argument_types), _tensors_among(function.result_types)
    arguments, returns = function.body.arguments, returns_of(function)
    read, written = set(), set()
    for position in inputs:
        access = function.argument_attributes[position].get(bufferization.ACCESS)
        if isinstance(access, StringAttr):
            reads, writes = "read" in access.value, "write" in access.value
        else:
            reads = function.is_external or analysis.is_read(arguments[position])
            writes = function.is_external or analysis.is_written(arguments[position])
        read.update([position] * reads)
        written.update([position] * writes)
    aliasing, equivalent = set(), set()
    for pair in product(inputs, outputs):
        returned = [op.values[pair[1]] for op in returns]
        if function.is_external or any(analysis.may_alias(arguments[pair[0]], value) for value in returned):
            aliasing.add(pair)
        if returned and all(analysis.are_equivalent(arguments[pair[0]], value) for value in returned):
            equivalent.add(pair)
    read_only = {position for op in returns for position in outputs if _must_stay_unchanged(op, position, analysis)}
    return FunctionSummary(
        frozenset(read), frozenset(written), frozenset(aliasing), frozenset(equivalent), frozenset(read_only)
    )


def _must_stay_unchanged(op: func.Return, position: int, analysis: Analysis) -> bool:
    value, others = op.values[position], [op.values[other] for other in tensor_positions(op) if other != position]
    is_shared = any(analysis.may_alias(value, other) for other in others)
    return is_shared or any(alias.op and not analysis.is_writable(alias) for alias in analysis.aliases_of(value))


def annotate(function: func.Func, analysis: Analysis) -> None:
    """Show its summary in attributes, for `test-analysis-only`."""
    summary, dictionaries = analysis.summaries[function], function.argument_attributes
    for position in _tensors_among(function.argument_types):
        access = StringAttr(_ACCESS[position in summary.read, position in summary.written])
        dictionaries[position] = DictionaryAttr.of(dictionaries[position].as_dict() | {bufferization.ACCESS: access})
        function.arg_attrs = tuple(dictionaries)
    tensors = [argument for argument in function.body.arguments if is_tensor(argument.type)]
    for op in returns_of(function):
        sources = [
            next((each.index for each in tensors if analysis.are_equivalent(each, value)), -1) for value in op.values
        ]
        if max(sources, default=-1) >= 0:
            op.set_attribute("__equivalent_func_args__", ArrayAttr(tuple(map(IntegerAttr, sources))))


def return_precise_types(function: func.Func, positions: Iterable[int]) -> None:
    """Return these results from before their casts, where all returns agree on the type."""
    returns, types = returns_of(function), list(function.result_types)
    for position in positions:
        returned = [op.values[position] for op in returns]
        sources = [value.op.source if isinstance(value.op, memref.Cast) else value for value in returned]
        if len({source.type for source in sources}) == 1:
            types[position] = sources[0].type
            for op, source in zip(returns, sources, strict=True):
                op.set_operand(position, source)
    function.function_type = function.function_type.replace(results=tuple(types))


def drop_argument_hints(function: func.Func) -> None:
    if function.arg_attrs and not function.is_external:
        hints = (bufferization.BUFFER_LAYOUT, bufferization.WRITABLE)
        kept = [
            DictionaryAttr(tuple([entry for entry in each.entries if entry[0] not in hints]))
            for each in function.arg_attrs
        ]
        function.arg_attrs = unless_all_empty(kept)


def _boundary_type(type: Type, options: Options) -> Type:
    if not is_tensor(type):
        return type
    is_identity = options.function_boundary_type_conversion == "identity-layout-map"
    return (contiguous_type if is_identity else any_layout_type)(type, options.default_space(type))


def _argument_type(function: func.Func, position: int, options: Options) -> Type:
    declared = function.argument_types[position]
    type = _boundary_type(declared, options)
    layout = function.argument_attributes[position].get(bufferization.BUFFER_LAYOUT)
    has_layout = is_tensor(declared) and isinstance(type, MemRefType) and isinstance(layout, AffineMap | StridedLayout)
    return type.replace(layout=layout) if has_layout else type


@implements(func.Func)
class _Function(WithBranches[func.Func]):
    def is_writable(self, value: Value, q: Queries) -> bool:
        op = self.subject
        assert isinstance(value, BlockArgument)
        if not value.owner.is_entry:
            return True
        writable = op.argument_attributes[value.index].get(bufferization.WRITABLE)
        if q.options.read_only_arguments and op.visibility == "public":
            return False
        return writable is not FALSE

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        assert isinstance(value, BlockArgument)
        if value.owner.is_entry:
            return _argument_type(self.subject, value.index, b.options)
        return (yield from super().buffer_type(value, b))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        inputs = [_argument_type(op, position, b.options) for position in range(len(op.argument_types))]
        outputs = [_boundary_type(type, b.options) for type in op.result_types]
        b.tensor_results[op] = _tensors_among(op.result_types)
        self.bufferize_blocks(op.body, b)
        for exit in returns_of(op):
            b.before(exit)
            for position in tensor_positions(exit):
                exit.set_operand(position, b.emit(bufferization.ToBuffer(exit.values[position], outputs[position])))
        op.function_type = FunctionType(tuple(inputs), tuple(outputs))


@implements(func.Return)
class _Return(Model[func.Return]):
    """The function converts its operands."""


def refuse_indirect_calls(table: Op) -> None:
    for op in table.find_all(func.Constant):
        if isinstance(type := op.result.type, FunctionType) and _tensors_among((*type.inputs, *type.results)):
            error = op.error("cannot be bufferized: the function takes or returns tensors")
            raise error.hint("call the function directly; --canonicalize does so where it can")


def callee_of(op: func.Call, q: Queries) -> func.Func:
    function = q.symbols.lookup(op, op.callee)
    assert isinstance(function, func.Func)
    return function


@implements(func.Call)
class _Call(Model[func.Call]):
    def reads(self, position: int, q: Queries) -> bool:
        summary = q.summaries.get(callee_of(self.subject, q))
        return summary is None or position in summary.read

    def writes(self, position: int, q: Queries) -> bool:
        summary = q.summaries.get(callee_of(self.subject, q))
        return summary is None or position in summary.written

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        summary = q.summaries.get(callee_of(op, q))
        results = [result for result in op.results if is_tensor(result.type)]
        if summary:
            results = [result for result in results if (position, result.index) in summary.aliasing]
        is_same = summary is not None and len(results) == 1 and (position, results[0].index) in summary.equivalent
        return [Alias((op, position), result, is_same, is_same) for result in results]

    def is_writable(self, value: Value, q: Queries) -> bool:
        op = self.subject
        summary = q.summaries.get(callee_of(op, q))
        return summary is None or op.results.index(value) not in summary.read_only

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        assert isinstance(value, OpResult)
        yield from ()
        return _boundary_type(callee_of(self.subject, b.queries).result_types[value.index], b.options)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        callee = callee_of(op, b.queries)
        for position in tensor_positions(op):
            type = _argument_type(callee, position, b.options)
            op.set_operand(position, cast_or_copy(b, b.buffer(op.arguments[position]), type, b.options.alignment))
        for result in op.results:
            b.retype(result, b.buffer_type(result))
