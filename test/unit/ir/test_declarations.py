"""Ops, types and attributes whose parsers and printers come from their declarations."""

from typing import Annotated, Literal

import pytest

import pyopt
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare import fields as f
from pyopt.ir.declare import kinds
from pyopt.ir.dialect import Dialect
from pyopt.ir.types import F32, I32, Type
from pyopt.syntax.format.declared import DeclaredAttribute, DeclaredType
from pyopt.syntax.format.notations import SHAPE

Dialect("decl")


class Unit(DeclaredAttribute, name="decl.unit"):
    symbol: str
    scale: float = 1.0
    rounding: Literal["up", "down"] | None = None
    syntax = "`<` struct(params) `>`"


class Grid(DeclaredType, name="decl.grid"):
    shape: Annotated[tuple[int, ...], SHAPE]
    element: Type
    unit: Unit | None = None
    syntax = "`<` $shape `` $element (`,` $unit^)? `>`"

    def problem(self):
        return "a grid cannot be empty" if 0 in self.shape else None


class Path(DeclaredAttribute, name="decl.path"):
    closed: bool
    start: Unit
    steps: tuple[Attribute, ...]
    syntax = "`<` $closed `,` qualified($start) `[` $steps `]` `>`"


class Pair(DeclaredType, name="decl.pair"):
    first: Type
    count: int


class Token(DeclaredType, name="decl.token"): ...


class Split(Op, name="decl.split"):
    left: f.Results = f.results()
    right: f.Results = f.results()
    syntax = "attr-dict `:` `(` type($left) `)` `(` type($right) `)`"


class Join(Op, name="decl.join"):
    first: f.Operand = f.operand()
    rest: f.Operands = f.operands()
    outputs: f.Results = f.results()
    syntax = "operands attr-dict `:` type(operands) `->` type(results)"


class Zip(Op, name="decl.zip"):
    lhs: f.Operands = f.operands()
    rhs: f.Operands = f.operands()
    left: f.Results = f.results()
    right: f.OptionalResult = f.optional_result()
    syntax = "`(` operands `)` `:` functional-type(operands, results) attr-dict"


class Scope(Op, name="decl.scope"):
    level: f.Property[int] = f.prop(kinds.INT32, default=0)
    first: f.Body = f.region()
    others: f.Bodies = f.regions()
    syntax = "regions prop-dict attr-dict"


class Jump(Op, name="decl.jump"):
    likely: f.Successor = f.successor()
    others: f.Successors = f.successors()
    syntax = "successors attr-dict"
    terminator = True


def body_of(text):
    module = pyopt.parse(f"func.func @f(%arg0: i32, %arg1: f32) {{\n{text}\nreturn\n}}")
    return [line.strip() for line in str(module).splitlines()[2:-3]], module._op


@pytest.mark.parametrize(
    "text",
    [
        "decl.join %arg0 : i32 -> !decl.grid<2x?xf32>",
        'decl.join %arg0, %arg1 : i32, f32 -> !decl.grid<f32, <symbol = "m", scale = 2.500000e-01, rounding = up>>',
        "decl.join %arg0 : i32 -> !decl.pair<!decl.token, -3>",
        'decl.join %arg0 {a = #decl.path<true, #decl.unit<symbol = "s">[1 : i32, "x"]>} : i32 -> i1',
        'decl.join %arg0 {a = #decl.path<false, #decl.unit<symbol = "s">[]>} : i32 -> i1',
    ],
)
def test_what_is_declared_reads_back(text):
    assert body_of(f"%0 = {text}")[0] == [f"%0 = {text}"]


def test_a_struct_is_read_in_any_order_and_written_without_defaults():
    (line,), _ = body_of('%0 = decl.join %arg0 {a = #decl.unit<scale = 1.0, symbol = "m">} : i32 -> i1')
    assert '#decl.unit<symbol = "m">' in line


def test_several_variadic_results_keep_their_lengths():
    lines, root = body_of("%a:3 = decl.split : (i32) (f32, f32)")
    (op,) = root.find_all(Split)
    assert (len(op.left), len(op.right)) == (1, 2)
    assert lines == ["%left, %right:2 = decl.split : (i32) (f32, f32)"]
    assert [value.type for value in Split([], [I32, F32]).right] == [I32, F32]


def test_lengths_that_the_text_does_not_show_are_written_out():
    sizes = "{operandSegmentSizes = array<i32: 0, 2>, resultSegmentSizes = array<i32: 0, 1>}"
    text = f"%right = decl.zip(%arg0, %arg1) : (i32, f32) -> i1 {sizes}"
    lines, root = body_of(text)
    (op,) = root.find_all(Zip)
    assert (len(op.lhs), len(op.rhs), len(op.left)) == (0, 2, 0)
    assert lines == [text]


def test_regions_successors_and_properties_stand_for_their_fields():
    text = ["decl.scope {", "}, {", "} <{level = 2 : i32}> {note}", "decl.scope {", "}", "decl.jump ^bb1, ^bb1"]
    lines, root = body_of("\n".join([*text, "^bb1:"]))
    assert lines[:-1] == text
    assert [(op.level, len(op.others)) for op in root.find_all(Scope)] == [(2, 1), (0, 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%0 = decl.join %arg0 : i32 -> !decl.grid<0xf32>", "a grid cannot be empty"),
        ("decl.join %arg0 {a = #decl.unit<scale = 2.0>} : i32 ->", "missing required parameter: symbol"),
        ('decl.join %arg0 {a = #decl.unit<symbol = "", rounding = off>} : i32 ->', r"one of \[up, down\]"),
        ("decl.join : i32 ->", "cannot have 0 operands"),
        ("decl.join %arg0, %arg1 : i32 ->", "got 2 operands and 1 types"),
        ("decl.zip(%arg0) : (i32) -> ()", "requires dense i32 array attribute 'operandSegmentSizes'"),
        ('%0 = "decl.split"() <{resultSegmentSizes = array<i32: 1, 1>}> : () -> i1', r"result count \(1\) does not"),
        ("decl.scope {} <{depth = 1}>", "Invalid attribute `depth`"),
    ],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(pyopt.CompileError, match=message):
        body_of(text)


def test_a_syntax_that_drops_a_parameter_is_refused():
    class Lossy(DeclaredType, name="decl.lossy"):
        kept: int
        lost: int
        syntax = "`<` $kept `>`"

    with pytest.raises(ValueError, match="has no place for lost"):
        str(Lossy(1, 2))
