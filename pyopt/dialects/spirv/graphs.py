"""Arm's dataflow graphs of tensors."""

from __future__ import annotations

from pyopt.dialects.spirv.constants import SYMBOL_ARRAY
from pyopt.dialects.spirv.constraints import TensorArm
from pyopt.dialects.spirv.instruction import InModule, Instruction
from pyopt.dialects.spirv.types import TensorArmType
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.attributes import DictionaryAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Body, Operands, Property, Result, operands, prop, region, result
from pyopt.ir.declare.kinds import BOOL, DICTIONARY_ARRAY, FLAT_SYMBOL, FUNCTION_TYPE, INT32, SYMBOL_NAME
from pyopt.ir.types import FunctionType
from pyopt.support.text import symbol
from pyopt.syntax.functions import parse_body, parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_GRAPHS = "SPV_ARM_graph|SPV_ARM_tensors GraphARM"


class _OnTensors(Op):
    function_type: Property[FunctionType] = prop(FUNCTION_TYPE.named("type attribute of graph type"))

    def verify_interface(self) -> None:
        if not self.function_type.results:
            raise self.error("there should be at least one result")


class Graph(FunctionLike, _OnTensors, InModule, Instruction, name="spirv.ARM.Graph", opcode=4183, needs=_GRAPHS):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    body: Body = region()
    arg_attrs: Property[tuple[DictionaryAttr, ...] | None] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[tuple[DictionaryAttr, ...] | None] = prop(DICTIONARY_ARRAY, default=None)
    entry_point: Property[bool | None] = prop(BOOL, default=None)

    def verify_body(self) -> None:
        for noun, types in (("argument", self.argument_types), ("result", self.result_types)):
            for index, type in enumerate(types):
                if not isinstance(type, TensorArmType):
                    raise self.error(f"type of {noun} #{index} must be a TensorArmType, but got '{type}'")
        super().verify_body()
        for end in self.find_all(GraphOutputs):
            end.verify_against(self)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, signature = p.symbol_name(), parse_signature(p)
        p.attr_dict(keyword=True)
        type, body = FunctionType(signature.inputs, signature.results), parse_body(p, signature)
        return cls(type, name, body, signature.argument_attributes, signature.result_attributes)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}")
        print_signature(p, self)
        p.write(p.attr_dict(self, keyword=True, properties=["entry_point"]))
        print_body(p, self)


class InGraph(Instruction, needs=_GRAPHS):
    pure = True

    def verify_interface(self) -> None:
        if not self.enclosing(Graph):
            raise self.error("failed to verify that op must appear in a spirv.ARM.Graph op's block")


class GraphConstant(InGraph, name="spirv.ARM.GraphConstant", opcode=4181):
    graph_constant_id: Property[int] = prop(INT32)
    result: Result = result(TensorArm)
    syntax = "attr-dict `:` type($result)"


class GraphOutputs(InGraph, name="spirv.ARM.GraphOutputs", opcode=4185):
    values: Operands = operands(TensorArm)
    syntax = "$values attr-dict `:` type($values)"
    terminator = True

    def verify_against(self, graph: Graph) -> None:
        declared = graph.result_types
        if len(self.values) != len(declared):
            demand = f"enclosing spirv.ARM.Graph requires {len(declared)} result(s)"
            raise self.error(f"is returning {len(self.values)} value(s) but {demand}")
        for index, (value, type) in enumerate(zip(self.values, declared, strict=True)):
            if value.type is not type:
                mismatch = f"('{value.type}') doesn't match graph result type ('{type}')"
                raise self.plain_error(f"type of return operand {index} {mismatch}")


class GraphEntryPoint(InModule, Instruction, name="spirv.ARM.GraphEntryPoint", opcode=4182, needs=_GRAPHS):
    function: Property[str] = prop(FLAT_SYMBOL, name="fn")
    interface: Property[tuple[str, ...]] = prop(SYMBOL_ARRAY)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        function, *interface = p.separated(p.symbol_name)
        p.attr_dict()
        return cls(function, tuple(interface))

    def print(self, p: Printer) -> None:
        p.write(f" {', '.join(map(symbol, (self.function, *self.interface)))}{p.attr_dict(self)}")
