"""What a plug-in can declare and do, and how its mistakes are told."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
FIXED = f"--load-dialect-plugin={EXAMPLES / 'plugins/fixed.py'}"
HEAD = """from typing import Literal
from pyopt.dialects import arith, func, memref
from pyopt.plugin import *
Dialect("mine")
"""
EMPTY = "func.func @f() {\n  return\n}"


@pytest.fixture
def with_plugin(run, tmp_path):
    def run_with(source, *flags, input=EMPTY, program="pyopt"):
        (tmp_path / "mine.py").write_text(HEAD + source)
        result = run(program, f"--load-dialect-plugin={tmp_path}/mine.py", *flags, input=input)
        assert "fault in pyopt" not in result.stderr
        return result

    return run_with


def test_attribute_with_parameters(with_plugin):
    source = """
class Unit(DeclaredAttribute, name="mine.unit"):
    base: Literal["m", "s"]
    power: int = 1
    syntax = "`<` $base (`,` $power^)? `>`"
    def problem(self):
        return "the power cannot be 0" if self.power == 0 else None
"""
    text = "module attributes {mine.a = #mine.unit<m>, mine.b = #mine.unit<s, -2>} {\n}"
    assert with_plugin(source, input=text).stdout.strip() == text
    assert "1:" in (error := with_plugin(source, input=text.replace("-2", "0")).stderr)
    assert "the power cannot be 0" in error


def test_effects_decide_what_is_removed_and_merged(with_plugin):
    source = """
class Peek(Op, name="mine.peek"):
    memory: Operand = operand(effect="read")
    output: Result = result()
class Poke(Op, name="mine.poke"):
    memory: Operand = operand()
    def effects(self):
        return [Effect("write", self.memory)]
"""
    peek, poke = '"mine.peek"(%m) : (memref<i8>) -> i8', '"mine.poke"(%m) : (memref<i8>) -> ()'
    body = f"%0 = {peek}\n%1 = {peek}\n{poke}\n%2 = {peek}\n{poke}\n%unused = {peek}\nreturn %0, %1, %2 : i8, i8, i8"
    printed = with_plugin(source, "--cse", input=f"func.func @f(%m: memref<i8>) -> (i8, i8, i8) {{ {body} }}").stdout
    assert (printed.count("mine.peek"), printed.count("mine.poke")) == (2, 2)


def test_an_op_may_forbid_inlining(with_plugin):
    source = """
class Anchor(Op, name="mine.anchor"): ...
class Marker(Op, name="mine.marker"): ...
@implements(Anchor)
class Stays(InliningLimits[Anchor]):
    def can_move_to(self, call):
        return False
"""
    text = """func.func private @g() { "mine.OP"() : () -> () return }
              func.func @f() { call @g() : () -> () return }"""
    assert "call @g" in with_plugin(source, "--inline", input=text.replace("OP", "anchor")).stdout
    assert "call @g" not in with_plugin(source, "--inline", input=text.replace("OP", "marker")).stdout


def test_constants_symbols_and_terminators(with_plugin):
    source = """
class Number(ConstantLike, name="mine.number"):
    value: Property = prop(kinds.TYPED_ATTRIBUTE)
    output: Result = result()
    @property
    def constant(self):
        return self.value
Dialect("other", constant=lambda value, type: Number(value, type))
class Next(Op, name="other.next"):
    input: Operand = operand()
    output: Result = result()
    pure = True
@folds(Next)
def add_one(op, constants):
    return IntegerAttr(constants[0].value + 1, op.output.type) if constants[0] else None
class End(Op, name="mine.end"):
    values: Operands = operands()
    terminator = True
class Table(Symbol, name="mine.table"):
    sym_name: Property = prop(kinds.STRING)
    body: Body = region(blocks=1)
    isolated = True
class Use(SymbolUser, name="mine.use"):
    table: Property = prop(kinds.FLAT_SYMBOL)
    def verify_symbol_uses(self, symbols):
        if not isinstance(symbols.lookup(self, self.table), Table):
            raise self.error("names no table")
"""
    text = """"mine.table"() <{sym_name = "t"}> ({
      %0 = "mine.number"() <{value = 4 : i8}> : () -> i8
      %1 = "other.next"(%0) : (i8) -> i8
      "mine.end"(%1) : (i8) -> ()
    }) : () -> ()
    "mine.use"() <{table = @t}> : () -> ()"""
    assert '"mine.number"() <{value = 5 : i8}>' in with_plugin(source, "--canonicalize", input=text).stdout
    assert "names no table" in with_plugin(source, input=text.replace("@t", "@u")).stderr
    assert "no terminator" in with_plugin(source, input=text.replace('"mine.end"(%1) : (i8) -> ()', "")).stderr


def test_one_type_becomes_two_through_calls_and_loops(with_plugin):
    source = """
class Wide(DeclaredType, name="mine.wide"):
    syntax = ""
class Join(Op, name="mine.join"):
    halves: Operands = operands()
    output: Result = result()
class High(Op, name="mine.high"):
    input: Operand = operand()
    output: Result = result()
class InHalves(TypeConverter):
    def expand(self, type):
        return (types.I32, types.I32) if isinstance(type, Wide) else (type,)
patterns = PatternSet(retyping)
@patterns(Join)
def join(op, b):
    b.replace_value(op.output, op.halves)
    b.erase(op)
    return True
@patterns(High)
def high(op, b):
    b.replace(op, b.expanded(op.input)[1])
    return True
@register_pass("halve")
def halve(root):
    apply_conversion(root, patterns, retyping_target(InHalves(), illegal=["mine"]), InHalves())
"""
    text = """func.func private @same(%w: !mine.wide) -> !mine.wide { return %w : !mine.wide }
    func.func @main() -> i32 {
      %c1 = arith.constant 1 : i32
      %c7 = arith.constant 7 : i32
      %start = "mine.join"(%c1, %c1) : (i32, i32) -> !mine.wide
      %last = scf.for %i = %c1 to %c7 step %c1 iter_args(%w = %start) -> !mine.wide : i32 {
        %so_far = "mine.high"(%w) : (!mine.wide) -> i32
        %sum = arith.addi %so_far, %i : i32
        %next = "mine.join"(%i, %sum) : (i32, i32) -> !mine.wide
        %kept = func.call @same(%next) : (!mine.wide) -> !mine.wide
        scf.yield %kept : !mine.wide
      }
      %high = "mine.high"(%last) : (!mine.wide) -> i32
      return %high : i32
    }"""
    halved = with_plugin(source, "--halve", input=text)
    assert "@same(%arg0: i32, %arg1: i32) -> (i32, i32)" in halved.stdout, halved.stderr
    assert with_plugin(source, input=halved.stdout, program="pyopt-run").stdout == f"{1 + sum(range(7))}\n"


def test_analyses_and_remarks(with_plugin):
    source = """
@register_pass("survey")
def survey(root):
    first, second = root.find_all(memref.Load)
    answers = [
        Aliases().may_alias(first.memref, second.memref),
        Dominance().properly_dominates(first, second),
        len(CallGraph(root).calls_of(first.parent)),
    ]
    report(first.remark(str(answers)))
"""
    text = """func.func @f(%given: memref<i8>) {
      %own = memref.alloca() : memref<i8>
      // expected-remark@+1 {{[False, True, 1]}}
      %0 = memref.load %given[] : memref<i8>
      %1 = memref.load %own[] : memref<i8>
      call @f(%own) : (memref<i8>) -> ()
      return
    }"""
    result = with_plugin(source, "--survey", "--verify-diagnostics", input=text)
    assert result.returncode == 0, result.stderr


def test_dependences_and_ranges(with_plugin):
    source = """
@register_pass("survey")
def survey(root):
    for source, sink, signs in dependences_in(root):
        print(source.name, sink.name, signs, range_of(sink.inputs[0]))
"""
    text = """func.func @f(%m: memref<9x9xi8>) {
      affine.for %i = 1 to 9 { affine.for %j = 0 to 8 {
        %0 = affine.load %m[%i - 1, %j + 1] : memref<9x9xi8>
        affine.store %0, %m[%i, %j] : memref<9x9xi8>
      } }
      return
    }"""
    result = with_plugin(source, "--survey", "-o", "/dev/null", input=text)
    assert (result.stdout, result.stderr) == ("affine.store affine.load <> (1, 8)\n", "")


def test_float_and_choice_options_and_a_pipeline(with_plugin):
    source = """
@register_pass("stamp")
def stamp(root, weight: float = 0.5, side: Literal["left", "right"] = "left"):
    root.set_attribute(f"mine.{side}", FloatAttr.of(weight, types.F32))
@register_pipeline("stamp-both")
def stamp_both(weight: float = 1.0):
    return f"stamp{{weight={weight}}}, stamp{{side=right}}"
"""
    printed = with_plugin(source, "--stamp-both=weight=2.5").stdout
    assert "mine.left = 2.500000e+00 : f32, mine.right = 5.000000e-01 : f32" in printed
    for wrong in ("side=up", "weight=heavy"):
        result = with_plugin(source, f"--stamp={wrong}")
        assert result.returncode == 1
        assert wrong.partition("=")[2] in result.stderr


@pytest.mark.parametrize("field", ["name", "loc", "block"])
def test_a_field_may_be_named_as_a_member_of_op(with_plugin, field):
    source = f"""
class Title(Op, name="mine.title"):
    {field}: Property = prop(kinds.STRING)
    syntax = "${field} attr-dict"
"""
    printed = with_plugin(source, "--mlir-print-op-generic", input='mine.title "one"').stdout
    assert f'"mine.title"() <{{{field} = "one"}}>' in printed


@pytest.mark.parametrize("syntax", ["", "`now`"])
def test_attributes_are_kept_where_the_syntax_forgets_them(with_plugin, syntax):
    source = f'class Stop(Op, name="mine.stop"):\n    syntax = "{syntax}"'
    printed = with_plugin(source, input='"mine.stop"() {why = 1} : () -> ()').stdout
    assert "{why = 1 : i64}" in with_plugin(source, input=printed).stdout


BAD_FOLD = """
class Odd(Op, name="mine.odd"):
    output: Result = result()
folds(Odd)(lambda op, constants: 7)
@register_pass("spoil")
def spoil(root):
    Builder.preceding(root.find_all(func.Return)[0]).insert(Odd(types.I8))
"""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('register_pass("spoil")(lambda root: root.set_attribute("mine.n", 3))', ["'spoil'", "3", "no attribute"]),
        (BAD_FOLD, ["'mine.odd'", "7, which is neither a value nor an attribute"]),
        ('register_pipeline("spoil")(lambda: ["cse"])', ["pipeline 'spoil'", "as text"]),
        ('class X(Op, name="mine.x"):\n    syntax = "$absent attr-dict"', ["class X", "mine.py:5", "absent"]),
        ('class X(Op, name="mine.x"):\n    body: Body = region()\n    syntax = "attr-dict"', ["no place for body"]),
        ('class T(DeclaredType, name="mine.t"):\n    n: int\n    syntax = "`<` $m `>`"', ["class T", "mine.py:5"]),
        ('class X(Op, name="arith.addi"): ...', ["'arith.addi' is declared twice", "mine.py"]),
    ],
)
def test_a_mistake_is_told_as_the_plugins(with_plugin, source, words):
    result = with_plugin(source, "--spoil", "--canonicalize")
    assert result.returncode == 1
    assert [word for word in words if word not in result.stderr] == []


def test_own_type_and_ops_are_bufferized_and_lowered(run):
    program = (EXAMPLES / "plugins/fixed.mlir").read_text()
    assert run("pyopt-run", FIXED, input=program).stdout == "1.500000e+00\n"
    assert "fptosi" in run("pyopt-translate", FIXED, "--emit=llvm", "-O0", input=program).stdout
    signature = "func.func @f(%x: !fixed.number<3>) -> !fixed.number<3> { return %x : !fixed.number<3> }"
    assert "llvm.func @f(%arg0: i32) -> i32" in run("pyopt", FIXED, "--convert-to-llvm", input=signature).stdout


def test_update_checks_loads_plugins(run, tmp_path):
    test = tmp_path / "test.mlir"
    test.write_text("// RUN: pyopt %s | FileCheck %s\nfunc.func private @f(!fixed.number<3>)\n")
    assert run("pyopt-update-checks", FIXED, test).returncode == 0
    assert "@f(!fixed.number<3>)" in test.read_text().partition("// CHECK")[2].partition("\nfunc")[0]


def test_the_array_language_is_short_and_public():
    sources = [path.read_text() for path in (EXAMPLES / "grid").glob("*.py")]
    assert sum(source.count("\n") for source in sources) < 400
    imported = {line.split()[1] for source in sources for line in source.splitlines() if line.startswith("from pyopt")}
    assert imported == {"pyopt.dialects", "pyopt.plugin"}
