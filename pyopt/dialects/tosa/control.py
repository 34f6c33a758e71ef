"""Branches and loops. Their conditions are tensors of one element."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.tosa.base import TosaOp
from pyopt.dialects.tosa.shapes import Shape, common, conflict, shape_of
from pyopt.dialects.tosa.types import BoolTensor, Tensor, is_integer
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.ir.declare.fields import Body, Operand, Operands, Results, operand, operands, region, results
from pyopt.ir.shaped import compatible_shapes
from pyopt.ir.types import FunctionType, Type
from pyopt.syntax.parser import Parser, ValueRef, typed_arguments
from pyopt.syntax.printer import Printer


def verify_same_tensor(op: Op, first: Type, first_name: str, second: Type, second_name: str) -> None:
    if first.scalar is not second.scalar:
        pair = f"{first_name} ('{first.scalar}') and {second_name} ('{second.scalar}')"
        raise op.error(f"require same element type for {pair}")
    if not compatible_shapes(first, second):
        raise op.error(f"require same shapes for {first_name} ('{first}') and {second_name} ('{second}')")


def _verify_same_lists(
    op: Op, first: Sequence[Value], first_name: str, second: Sequence[Value], second_name: str
) -> None:
    if len(first) != len(second):
        pair = f"{first_name} ({len(first)}) and {second_name} ({len(second)})"
        raise op.error(f"require same number of values in {pair}")
    for one, other in zip(first, second, strict=True):
        verify_same_tensor(op, one.type, first_name, other.type, second_name)


def _verify_one_element(op: Op, condition: Value, name: str) -> None:
    if any(conflict(size, 1) for size in shape_of(condition) or ()):
        raise op.error(f"{name} must be a size 1 tensor, got '{condition.type}'")


def _parse_signature(p: Parser, refs: Sequence[ValueRef]) -> tuple[list[Value], FunctionType]:
    start, type = p.position, p.type_of(FunctionType, "builtin.function")
    if len(type.inputs) != len(refs):
        raise p.error(f"expected as many input types as operands (expected {len(refs)} got {len(type.inputs)})", start)
    return p.resolve_all(refs, type.inputs), type


class Yield(TosaOp, name="tosa.yield"):
    values: Operands = operands(Tensor, default=())
    terminator = True

    @classmethod
    def parse(cls, p: Parser) -> Op:
        start, refs = p.position, p.operands()
        p.attr_dict()
        p.expect(":")
        return cls(p.resolve_all(refs, [] if p.at("}") and not refs else p.types(), start))

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.values)}{p.attr_dict(self)} : {p.types_of(self.values)}")


def yielded_by(graph: Region) -> Sequence[Value] | None:
    """None for a region that ends in no `Yield`, and is not yet known to be invalid."""
    last = graph.entry.last
    return last.values if isinstance(last, Yield) else None


class ControlFlow(TosaOp):
    pure = False
    recursive_effects = single_block = True
    implicit_terminator = "tosa.yield"

    @property
    def result_graphs(self) -> Sequence[Region]:
        """The regions whose values become its results."""
        return self.regions

    def infer_shapes(self) -> Sequence[Shape]:
        columns = zip(*[graph.entry.terminator.operands for graph in self.result_graphs], strict=True)
        return [common(list(map(shape_of, values))) for values in columns]


class If(ControlFlow, name="tosa.cond_if"):
    condition: Operand = operand(BoolTensor)
    inputs: Operands = operands(Tensor)
    outputs: Results = results(Tensor)
    then_graph: Body = region(blocks=1)
    else_graph: Body = region(blocks=1)

    def verify(self) -> None:
        graphs = {"then_graph": self.then_graph, "else_graph": self.else_graph}
        for name, graph in graphs.items():
            _verify_same_lists(self, graph.arguments, f"'{name}' arguments", self.inputs, "'input_list'")
        for name, graph in graphs.items():
            if (values := yielded_by(graph)) is not None:
                _verify_same_lists(self, values, f"'{name}' results", self.outputs, "'output_list'")
        _verify_one_element(self, self.condition, "'condition'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        condition = p.operand()
        refs = p.assignments()[1] if p.at("(") else None
        p.expect(":")
        tested, inputs = p.resolve(condition, p.type()), list[Value]()
        if refs is None:
            types: Sequence[Type] = p.arrow_types()
        else:
            inputs, signature = _parse_signature(p, refs)
            types = signature.results
        then_graph = p.region()
        else_graph = p.region() if p.accept_keyword("else") else Region()
        p.attr_dict()
        return cls(tested, inputs, types, then_graph, else_graph)

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.condition)}")
        if self.inputs:
            p.write(f" {p.assignments(self.then_graph.arguments, self.inputs)}")
        p.write(f" : {p.type(self.condition.type)}" + (f" ({p.types_of(self.inputs)})" if self.inputs else ""))
        p.write(f" -> {p.result_types(types_of(self.outputs))} ")
        p.region(self.then_graph)
        p.write(" else ")
        p.region(self.else_graph)
        p.write(p.attr_dict(self))


class While(ControlFlow, LoopLike, name="tosa.while_loop"):
    inputs: Operands = operands(Tensor)
    outputs: Results = results(Tensor)
    cond_graph: Body = region(blocks=1)
    body_graph: Body = region(blocks=1)

    @property
    def result_graphs(self) -> Sequence[Region]:
        return (self.body_graph,)

    loop_regions = result_graphs

    def verify(self) -> None:
        _verify_same_lists(self, self.inputs, "'input_list'", self.outputs, "'output_list'")
        for name, graph in (("cond_graph", self.cond_graph), ("body_graph", self.body_graph)):
            _verify_same_lists(self, graph.arguments, f"'{name}' arguments", self.inputs, "'input_list'")
        if (carried := yielded_by(self.body_graph)) is not None:
            _verify_same_lists(self, carried, "'body_graph' results", self.inputs, "'input_list'")
        if (tested := yielded_by(self.cond_graph)) is None:
            return
        if len(tested) != 1:
            raise self.error("require 'cond_graph' only have one result")
        _verify_one_element(self, tested[0], "'cond_graph' result")
        if not is_integer(tested[0].type.scalar, 1):
            raise self.error(f"'cond_graph' result must be a boolean tensor, got '{tested[0].type}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        arguments, refs = p.assignments() if p.at("(") else ([], [])
        p.expect(":")
        inputs, signature = _parse_signature(p, refs)
        cond_graph = p.region(typed_arguments(arguments, signature.inputs))
        p.expect_keyword("do")
        body_graph = p.region()
        p.attr_dict(keyword=True)
        return cls(inputs, signature.results, cond_graph, body_graph)

    def print(self, p: Printer) -> None:
        if self.inputs:
            p.write(f" {p.assignments(self.cond_graph.arguments, self.inputs)}")
        p.write(f" : {p.functional_type(self.inputs, self.outputs)} ")
        p.region(self.cond_graph, entry_arguments=False)
        p.write(" do ")
        p.region(self.body_graph)
        p.write(p.attr_dict(self, keyword=True))
