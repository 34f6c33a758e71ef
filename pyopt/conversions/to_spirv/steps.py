"""The entry points of a function's steps, which `plan` describes. Each does the part of one op that the host names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from pyopt.conversions.to_spirv.expansions import expand_inexact_ops
from pyopt.conversions.to_spirv.faults import ReportingBuilder
from pyopt.conversions.to_spirv.identities import hide_identities
from pyopt.conversions.to_spirv.kernel import Nest, buffer_type, unsized_array
from pyopt.conversions.to_spirv.matching import Reduction, loop_iterations, match_reduction, parallel_loops
from pyopt.conversions.to_spirv.plan import FAULT, FEW_OUTPUTS, MOST_ITERATIONS, RUN_LENGTH, Step
from pyopt.dialects import arith, func, linalg, memref, spirv
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Block, BlockArgument, CloneMap, Op, Region, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, VectorType, size_product
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, INDEX, FunctionType, Type


def write_steps(module: spirv.Module, function: func.Func, abi: spirv.EntryPointABIAttr) -> list[Step]:
    ops = [op for op in function.find_all(linalg.StructuredOp) if op.destinations]
    return [_write_step(module, function, abi, op, f"step{number}") for number, op in enumerate(ops)]


def _write_step(
    module: spirv.Module, function: func.Func, abi: spirv.EntryPointABIAttr, op: linalg.StructuredOp, prefix: str
) -> Step:
    parallel, iterations, reduction = parallel_loops(op), loop_iterations(op), match_reduction(op)

    def entry_point(suffix: str, write: Callable[[_StepBuilder, Nest], None], loops: Sequence[int] = parallel) -> str:
        name = SymbolTables().unused_name(module, f"{function.sym_name}.{prefix}.{suffix}")
        kernel = spirv.Func(name, FunctionType((), ()), Region(Block())).with_attributes({spirv.ENTRY_POINT_ABI: abi})
        kernel.loc = op.loc
        assert abi.workgroup_size
        b = _StepBuilder(module.body.entry.insert(kernel), abi.workgroup_size, function, op)
        write(b, Nest(b, op, loops))
        expand_inexact_ops(kernel)
        hide_identities(kernel, never_zero=b.output_count)
        if iterations == MOST_ITERATIONS:
            b.watch_loops()
        return name

    accesses = [(value, map) for value, map in zip(op.operands, op.maps, strict=True) if is_buffer(value.type)]
    memrefs = [value for value, _ in accesses]
    step = Step(
        tuple(map(function.body.arguments.index, memrefs)),
        tuple(map for _, map in accesses),
        len(op.destinations),
        tuple(parallel),
        iterations,
        entry_point("each_output", _each_output),
    )
    if parallel and (len(set(memrefs)) > 1 or memref.type_of(memrefs[0]).layout):
        step = step._replace(in_order=entry_point("in_order", _each_output, ()))
    if reduction and iterations * RUN_LENGTH <= MOST_ITERATIONS and _may_be_long(op, parallel):
        step = step._replace(
            each_run=entry_point("each_run", partial(_each_run, reduction)),
            totals=entry_point("totals", partial(_totals, reduction)),
        )
    return step


def _may_be_long(op: linalg.StructuredOp, parallel: Sequence[int]) -> bool:
    terms = size_product(trips for loop, trips in enumerate(op.static_trip_counts()) if loop not in parallel)
    outputs = size_product(trips for loop, trips in enumerate(op.static_trip_counts()) if loop in parallel)
    return (terms == DYNAMIC or terms > RUN_LENGTH) and (outputs == DYNAMIC or outputs < FEW_OUTPUTS)


def _word_count(type: Type) -> int:
    """How many of the parameters an argument takes."""
    if isinstance(type, MemRefType):
        return 1 + 2 * type.rank
    return 1 if type is INDEX else arith.element_bits(type) // 32


class _StepBuilder(ReportingBuilder):
    """Starts with the parameters of `op` loaded; those that stay unused are erased later."""

    def __init__(self, kernel: spirv.Func, workgroup_size: Sequence[int], source: func.Func, op: Op) -> None:
        super().__init__(kernel, workgroup_size)
        self.source = source
        self.parameters = self.buffer("parameters", len(source.argument_types), I32)
        self.first_output, self.output_count, self.first_term, self.term_count = map(self.word, range(FAULT))
        self._layouts: dict[Value, tuple[Value, Sequence[Value]]] = {}
        end = FAULT + 1
        for argument in source.body.arguments:
            type = argument.type
            start, end = end, end + _word_count(type)
            if not isinstance(type, MemRefType):
                self.mapping[argument] = self._scalar(type, [*map(self.word, range(start, end))])
            elif any(user is op or isinstance(user, memref.Dim) for user in argument.users):
                self._take_memref(argument, type, [*map(self.word, range(start, end))])
        self.copy_scalar_ops(source)

    def buffer(self, name: str, binding: int, element: Type) -> Value:
        variable = spirv.GlobalVariable(f"__{name}__", buffer_type(unsized_array(element)), 0, binding)
        if binding < len(self.source.argument_types):
            variable.set_attribute(spirv.ALIASED, UNIT)
        return self.address_of(variable)

    def _take_memref(self, argument: BlockArgument, type: MemRefType, words: Sequence[Value]) -> None:
        offset, sizes, strides = words[0], words[1 : 1 + type.rank], words[1 + type.rank :]
        self.mapping[argument] = self.buffer(f"argument{argument.index}", argument.index, type.element)
        self.shapes[argument] = [
            size if known == DYNAMIC else known for known, size in zip(type.shape, sizes, strict=True)
        ]
        self._layouts[argument] = offset, strides

    def _scalar(self, type: Type, words: Sequence[Value]) -> Value:
        bits = self.emit(spirv.CompositeConstruct(words, VectorType((2,), I32))) if len(words) == 2 else words[0]
        if type is INDEX:
            return self.as_index(bits)
        return bits if type is I32 else self.emit(spirv.Bitcast(bits, type))

    def position(self, argument: Value, indices: Sequence[Mixed]) -> Mixed:
        position, strides = self._layouts[argument]
        for index, stride in zip(indices, strides, strict=True):
            position = self.add(position, self.mul(index, stride))
        return position

    def run_total(self, number: Mixed, type: Type) -> Value:
        """The address of a run's total. Those of the same run of all outputs stand together."""
        return self.element(self.buffer(f"totals_{type}", len(self.source.argument_types) + 1, type), number)

    def run_count(self) -> Value:
        return self.apply(arith.DivUI, self.add(self.term_count, RUN_LENGTH - 1), RUN_LENGTH)

    def copy(self, op: Op, mapping: CloneMap) -> Op:
        """A division that would trap on the host is reported."""
        copy = super().copy(op, mapping)
        self.check_divisions(copy)
        return copy


def _each_output(b: _StepBuilder, nest: Nest) -> None:
    output = b.add(b.first_output, b.enter_for(*b.share(b.output_count)))
    nest.run_in_order(output, b.first_term, b.add(b.first_term, b.term_count))


def _each_run(reduction: Reduction, b: _StepBuilder, nest: Nest) -> None:
    number = b.enter_for(*b.share(b.mul(b.run_count(), b.output_count)))
    output = b.add(b.first_output, b.apply(arith.RemUI, number, b.output_count))
    first_term = b.add(b.first_term, b.mul(b.apply(arith.DivUI, number, b.output_count), RUN_LENGTH))
    total = nest.total_of_run(reduction, nest.point(nest.parallel, output), first_term, RUN_LENGTH)
    b.insert(spirv.Store(b.run_total(number, total.type), total))


def _totals(reduction: Reduction, b: _StepBuilder, nest: Nest) -> None:
    def combine(number: Value, carried: Sequence[Value]) -> Sequence[Value]:
        total = b.emit(spirv.Load(b.run_total(number, carried[0].type)))
        return [nest.combine(reduction, carried[0], total)]

    first = b.enter_for(*b.share(b.output_count))
    address = nest.address(nest.op.input_count, nest.point(nest.parallel, b.add(b.first_output, first)))
    totals = LoopRange(first, b.mul(b.run_count(), b.output_count), b.output_count)
    (result,) = b.loop(totals, [b.emit(spirv.Load(address))], combine)
    b.insert(spirv.Store(address, result))
