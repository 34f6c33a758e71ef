"""Writes the loops of a kernel, in scf and arith on 32-bit indices, around SPIR-V's memory ops."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.conversions.to_spirv.matching import Reduction
from pyopt.dialects import arith, func, linalg, memref, spirv
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.affine.expr import AffineAdd, AffineBinary, AffineCeilDiv, AffineDim, AffineExpr, AffineMod, AffineMul
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import I32, INDEX, Type
from pyopt.transforms.scf.loop_builder import LoopBuilder

_AFFINE_OPS: dict[type[AffineBinary], type[arith.IntBinary]] = {
    AffineAdd: arith.AddI,
    AffineMul: arith.MulI,
    AffineCeilDiv: arith.CeilDivSI,
}

#: The value of each loop of a Linalg op.
Point = dict[int, Mixed]


def buffer_type(array: Type) -> spirv.PointerType:
    return spirv.PointerType(spirv.StructType((spirv.Member(array, 0),)), "StorageBuffer")


def unsized_array(element: Type) -> Type:
    return spirv.RuntimeArrayType(element, arith.element_bits(element) // 8)


def point_at(b: LoopBuilder, extents: Sequence[Mixed], loops: Sequence[int], number: Value) -> dict[int, Value]:
    """The `number`th point of these loops, in row-major order."""
    point = {}
    for loop in reversed(loops[1:]):
        point[loop] = b.apply(arith.RemUI, number, extents[loop])
        number = b.apply(arith.DivUI, number, extents[loop])
    return point | dict.fromkeys(loops[:1], number)


class KernelBuilder(LoopBuilder):
    """Builds inside one `spirv.func`. `mapping` takes the original function's values to the kernel's."""

    def __init__(self, function: spirv.Func, workgroup_size: Sequence[int]) -> None:
        super().__init__(function.loc)
        self.function = function
        self.lanes = math.prod(workgroup_size)
        self.is_linear = self.lanes == workgroup_size[0]
        self.mapping: CloneMap = {}
        self.shapes: dict[Value, list[Mixed]] = {}
        self.before(function.body.entry.insert(spirv.Return()))

    def value(self, entry: Mixed) -> Value:
        return self.emit(arith.Constant(IntegerAttr(entry, I32))) if isinstance(entry, int) else entry

    def as_index(self, entry: Mixed) -> Value:
        return self.emit(arith.IndexCast(self.value(entry), INDEX))

    def address_of(self, variable: spirv.GlobalVariable) -> Value:
        """The variable joins the module, unless that has one of its name."""
        assert self.function.block
        if not any(symbol_name(op) == variable.sym_name for op in self.function.block):
            with self.before(self.function):
                self.insert(variable)
        return self.emit(spirv.AddressOf(variable.sym_name, variable.type))

    def built_in(self, name: str) -> Value:
        """A built-in number, or the first of three."""
        type = I32 if name.endswith("Index") else VectorType((3,), I32)
        variable = spirv.GlobalVariable(f"__builtin__{name}__", spirv.PointerType(type, "Input"), built_in=name)
        loaded = self.emit(spirv.Load(self.address_of(variable)))
        return loaded if type is I32 else self.emit(spirv.CompositeExtract(loaded, (0,)))

    def lane(self) -> Value:
        return self.built_in("LocalInvocationId" if self.is_linear else "LocalInvocationIndex")

    def share(self, count: Mixed) -> LoopRange:
        """This invocation's part of `count` items, however many workgroups there are."""
        first = self.add(self.mul(self.built_in("WorkgroupId"), self.lanes), self.lane())
        return LoopRange(first, count, self.mul(self.built_in("NumWorkgroups"), self.lanes))

    def element(self, buffer: Value, position: Mixed) -> Value:
        return self.emit(spirv.AccessChain.build(buffer, self.value(0), self.value(position)))

    def position(self, argument: Value, indices: Sequence[Mixed]) -> Mixed:
        """Where an element of a memref is in its buffer."""
        position: Mixed = 0
        for size, index in zip(self.shapes[argument], indices, strict=True):
            position = self.add(self.mul(position, size), index)
        return position

    def copy(self, op: Op, mapping: CloneMap) -> Op:
        """For the ops of the original function."""
        return self.clone(op, mapping)

    def copy_scalar_ops(self, source: func.Func) -> None:
        """Those between the Linalg ops depend on no memory, so they can all come first."""
        for op in source.body.entry.without_terminator():
            if isinstance(op, memref.Dim):
                self.mapping[op.results[0]] = self.as_index(self.shapes[op.source][known_integer(op.index) or 0])
            elif not isinstance(op, linalg.StructuredOp):
                self.copy(op, self.mapping)


class Nest:
    """The points of a Linalg op: each of its `outputs`, which the loops `parallel` number, has `terms` in order."""

    def __init__(self, b: KernelBuilder, op: linalg.StructuredOp, parallel: Sequence[int]) -> None:
        self.b, self.op, self.parallel = b, op, parallel
        self.extents = [b.shapes[op.operands[position]][dim] for position, dim in op.loop_sources()]
        self.reduced = [loop for loop in range(len(self.extents)) if loop not in parallel]
        self.outputs, self.terms = self.count(self.parallel), self.count(self.reduced)

    def count(self, loops: Sequence[int]) -> Mixed:
        total: Mixed = math.prod(size for loop in loops if isinstance(size := self.extents[loop], int))
        for loop in loops:
            if not isinstance(self.extents[loop], int):
                total = self.b.mul(self.extents[loop], total)
        return total

    def point(self, loops: Sequence[int], number: Mixed) -> Point:
        return dict(point_at(self.b, self.extents, loops, self.b.value(number)))

    def evaluate(self, index: AffineExpr, point: Point) -> Mixed:
        if not isinstance(index, AffineBinary):
            return point[index.position] if isinstance(index, AffineDim) else index.constant or 0
        lhs, rhs = self.evaluate(index.lhs, point), self.evaluate(index.rhs, point)
        result = self.b.apply(_AFFINE_OPS.get(type(index), arith.FloorDivSI), lhs, rhs)
        return self.b.sub(lhs, self.b.mul(result, rhs)) if isinstance(index, AffineMod) else result

    def address(self, position: int, point: Point) -> Value:
        argument = self.op.operands[position]
        indices = [self.evaluate(index, point) for index in self.op.maps[position].results]
        return self.b.element(self.b.mapping[argument], self.b.position(argument, indices))

    def run_body(self, point: Point, positions: range, skipped: Sequence[Op] = ()) -> CloneMap:
        """Load these operands' elements and copy the body."""
        b, mapping = self.b, dict(self.b.mapping)
        for position in positions:
            operand, argument = self.op.operands[position], self.op.payload.arguments[position]
            if argument.uses:
                is_buffer = operand in b.shapes
                mapping[argument] = b.emit(spirv.Load(self.address(position, point))) if is_buffer else mapping[operand]
        for inner in self.op.payload.without_terminator():
            for index in b.copy(inner, mapping).find_all(linalg.Index) if inner not in skipped else ():
                with b.before(index):
                    replacement = b.as_index(point[index.dim])
                mapping |= {result: replacement for result in inner.results if mapping[result] is index.result}
                b.replace(index, replacement)
        return mapping

    def run_in_order(self, output: Mixed, first_term: Mixed, end_term: Mixed) -> None:
        """Run the body for these terms of one output, as the host would, so any body is right."""
        b, op = self.b, self.op
        point = self.point(self.parallel, output)
        if self.reduced:
            point |= self.point(self.reduced, b.enter_for(first_term, end_term))
        mapping = self.run_body(point, range(len(op.operands)))
        for position, value in zip(op.destination_positions, op.yielded, strict=True):
            b.insert(spirv.Store(self.address(position, point), mapping[value]))

    def term(self, reduction: Reduction, output: Point, number: Mixed) -> Value:
        point = output | self.point(self.reduced, number)
        term: Value = self.run_body(point, range(self.op.input_count), reduction.combiner)[reduction.term]
        return term

    def combine(self, reduction: Reduction, earlier: Value, later: Value) -> Value:
        mapping = self.b.mapping | {reduction.accumulator: earlier, reduction.term: later}
        for op in reduction.combiner:
            for value in op.operands:
                if value not in mapping and value.op:
                    self.b.clone(value.op, mapping)
            result = self.b.clone(op, mapping).results[0]
        return result

    def accumulate(self, reduction: Reduction, output: Point, terms: LoopRange, start: Value) -> Value:
        def step(number: Value, carried: Sequence[Value]) -> Sequence[Value]:
            return [self.combine(reduction, carried[0], self.term(reduction, output, number))]

        return self.b.loop(terms, [start], step)[0]

    def total_of_run(self, reduction: Reduction, output: Point, first: Value, length: Mixed) -> Value:
        """Combine up to `length` terms from `first`, which must exist, without the need for a neutral element."""
        b = self.b
        rest = LoopRange(b.add(first, 1), b.min(b.add(first, length), self.terms), 1)
        return self.accumulate(reduction, output, rest, self.term(reduction, output, first))
