"""The rewrite drivers: what listeners hear, how far a rewrite of given ops reaches, targets, and split types."""

import pytest

import pyopt
from pyopt.dialects import arith, func
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.ir.types import FunctionType, TupleType
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.greedy import apply_greedily, apply_to_ops
from pyopt.rewrite.listeners import Listener
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.targets import ConversionTarget, TypeConverter


class Log(Listener):
    def __init__(self):
        self.events = []

    def inserted(self, op):
        self.events.append(("inserted", op.name))

    def changed(self, op):
        self.events.append(("changed", op.name))

    def replaced(self, op, values):
        self.events.append(("replaced", op.name, *[value.op.name for value in values]))

    def erased(self, op):
        self.events.append(("erased", op.name))


def function_of(body, signature="(%a: i32) -> i32"):
    return pyopt.parse(f"func.func @f{signature} {{ {body} }}")._op.find_all(func.Func)[0]


def names_in(op):
    return [each.name for each in op.walk()[1:]]


doubling = PatternSet()


@doubling(arith.AddI)
def add_to_multiply(op, rewriter):
    rewriter.replace_with(op, arith.MulI(op.lhs, op.rhs))
    return True


@doubling(arith.MulI)
def multiply_to_divide(op, rewriter):
    rewriter.replace_with(op, arith.DivSI(op.lhs, op.rhs))
    return True


def test_a_listener_hears_of_a_replacement_before_the_erasure():
    function, log = function_of("%0 = arith.muli %a, %a : i32 return %0 : i32"), Log()
    apply_greedily(function, doubling, folding=False, listener=log)
    assert log.events == [
        ("inserted", "arith.divsi"),
        ("replaced", "arith.muli", "arith.divsi"),
        ("changed", "func.return"),
        ("erased", "arith.muli"),
    ]


def test_a_listener_hears_of_ops_in_unreachable_blocks():
    function, log = function_of("return %a : i32 ^dead: cf.br ^dead"), Log()
    apply_greedily(function, canonical, listener=log)
    assert log.events == [("erased", "cf.br")]


@pytest.mark.parametrize(
    ("reach", "expected"),
    [
        ("given", ["arith.muli", "arith.muli"]),
        ("new", ["arith.divsi", "arith.muli"]),
        ("all", ["arith.divsi", "arith.divsi"]),
    ],
)
def test_rewriting_given_ops_goes_no_further_than_its_reach(reach, expected):
    function = function_of("%0 = arith.addi %a, %a : i32 %1 = arith.muli %0, %a : i32 return %1 : i32")
    assert apply_to_ops(function.find_all(arith.AddI), doubling, reach=reach, folding=False)
    assert names_in(function) == [*expected, "func.return"]


def test_an_entry_for_a_class_comes_before_that_of_its_dialect():
    function = function_of("%0 = arith.addi %a, %a : i32 return %0 : i32")
    apply_conversion(function, doubling, ConversionTarget(legal=["arith"], illegal=[arith.AddI]))
    assert names_in(function) == ["arith.muli", "func.return"]


def test_a_rule_without_an_answer_passes_the_question_on():
    target = ConversionTarget(illegal=["arith"], dynamic={arith.AddI: lambda op: op.lhs is op.rhs or None})
    function = function_of("%0 = arith.addi %a, %a : i32 %1 = arith.addi %0, %a : i32 return %1 : i32")
    assert [target.verdict(op) for op in function.walk()] == [None, True, False, None]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (ConversionTarget(illegal=[arith.SubI]), "'arith.subi' that was explicitly marked illegal"),
        (ConversionTarget(legal=["func"], full=True), "failed to legalize operation 'arith.subi'(?! that)"),
    ],
)
def test_an_op_that_must_go_and_cannot_is_an_error(target, message):
    function = function_of("%0 = arith.subi %a, %b : i32 return %0 : i32", "(%a: i32, %b: i32) -> i32")
    with pytest.raises(pyopt.CompileError, match=message):
        apply_conversion(function, doubling, target)


class Flattening(TypeConverter):
    def expand(self, type):
        return type.elements if isinstance(type, TupleType) else (type,)


flattening = PatternSet()


@flattening(func.Func)
def flatten_signature(op, rewriter):
    rewriter.convert_block_types(op.body.entry)
    results = [part for type in op.result_types for part in rewriter.types.expand(type)]
    with rewriter.modifying(op):
        op.function_type = FunctionType(tuple(each.type for each in op.body.arguments), tuple(results))
    return True


@flattening(func.Return)
def flatten_return(op, rewriter):
    rewriter.replace_with(op, func.Return([part for value in op.operands for part in rewriter.expanded(value)]))
    return True


def flatten(function):
    types = Flattening()
    rules = {
        func.Func: lambda op: types.is_legal([*op.argument_types, *op.result_types]),
        Op: lambda op: op.name != "func.return" or types.is_legal(value.type for value in op.operands),
    }
    apply_conversion(function, flattening, ConversionTarget(dynamic=rules), types)


def test_a_type_becomes_several_or_none():
    pair, empty = "tuple<i32, f32>", "tuple<>"
    function = function_of(f"return %b, %a : {empty}, {pair}", f"(%a: {pair}, %b: {empty}) -> ({empty}, {pair})")
    flatten(function)
    assert str(function.function_type) == "(i32, f32) -> (i32, f32)"
    assert function.body.entry.first.operands == tuple(function.body.arguments)


def test_casts_join_and_split_the_parts_for_an_op_that_stays():
    pair = "tuple<i32, f32>"
    function = function_of(f"%0 = func.call @f(%a) : ({pair}) -> {pair} return %0 : {pair}", f"(%a: {pair}) -> {pair}")
    flatten(function)
    casts = function.find_all(UnrealizedCast)
    assert [(len(cast.operands), len(cast.results)) for cast in casts] == [(2, 1), (1, 2)]
