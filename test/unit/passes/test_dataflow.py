"""The dataflow solver, through a small analysis of each kind. An op marked `{is = "x"}` is called x."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pytest

import pyopt
from pyopt.analysis.dataflow.constants import ConstantPropagation
from pyopt.analysis.dataflow.dense import DenseBackward, DenseForward
from pyopt.analysis.dataflow.solver import solve
from pyopt.analysis.dataflow.sparse import SparseBackward, SparseForward
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I1


def read(text):
    root = pyopt.parse(text, allow_unregistered=True)._op
    return root, {name_of(op): op for op in root.walk() if name_of(op)}


def name_of(op):
    return op.attributes["is"].value if "is" in op.attributes else None


DEAD_CODE = """
func.func private @unused() { return {is = "uncalled"} }
func.func private @called_from_dead_code() { return {is = "dead callee"} }
func.func private @pointed_at() { return {is = "escaped"} }
func.func @f(%c: i1) {
  %true = arith.constant true
  %pointer = func.constant @pointed_at : () -> ()
  %computed = arith.ori %c, %true : i1
  scf.if %true { "t.op"() {is = "then"} : () -> () } else { func.call @called_from_dead_code() : () -> () }
  cf.cond_br %computed, ^yes, ^no
^yes:
  return {is = "yes"}
^no:
  return {is = "no"}
^orphan:
  return {is = "orphan"}
}"""


@pytest.mark.parametrize(
    ("analyses", "live"),
    [((), {"escaped", "then", "yes", "no"}), ((ConstantPropagation,), {"escaped", "then", "yes"})],
    ids=["by literals", "by propagated constants"],
)
def test_dead_code(analyses, live):
    root, ops = read(DEAD_CODE)
    reachability = solve(root, *[kind() for kind in analyses])
    assert {name for name, op in ops.items() if reachability.may_run(op)} == live


class Intervals(SparseForward):
    """Of integers that never wrap."""

    def unknown(self, value):
        return (-math.inf, math.inf)

    def join(self, known, new):
        return (min(known[0], new[0]), max(known[1], new[1]))

    def widen(self, value, known, joined):
        return (joined[0], joined[1] if joined[1] < 100 else math.inf)

    def transfer(self, op, operands):
        if isinstance(op, ConstantLike):
            return [(op.constant.value,) * 2]
        if op.name == "arith.addi":
            return [tuple(map(sum, zip(*operands, strict=True)))]
        if op.name == "arith.cmpi":
            return [(1, 1) if operands[0][1] < operands[1][0] else (0, 1)]
        return None

    def introduced(self, value):
        loop = value.block.parent
        if not (isinstance(loop, LoopLike) and value in loop.induction_variables):
            return self.unknown(value)
        lower, upper = self.facts.get(loop.lower_bound), self.facts.get(loop.upper_bound)
        return lower and upper and (lower[0], upper[1] - 1)

    def as_constant(self, fact):
        return IntegerAttr(1, I1) if fact == (1, 1) else None


def test_facts_go_forward_through_calls_regions_and_loops():
    root, ops = read("""
    func.func private @loop(%n: index) -> index {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %limit = arith.constant 50 : index
      %count = scf.for %i = %zero to %n step %one iter_args(%so_far = %zero) -> index {
        %next = arith.addi %i, %one {is = "variable"} : index
        %small = arith.cmpi slt, %i, %limit : index
        scf.if %small {} else { %never = arith.addi %i, %i {is = "never"} : index }
        %more = arith.addi %so_far, %one : index
        scf.yield %more : index
      } {is = "count"}
      return %n : index
    }
    func.func private @external() -> index
    func.func @f(%any: index) {
      %four = arith.constant 4 : index
      %first = call @loop(%four) {is = "call"} : (index) -> index
      cf.br ^later
    ^later:
      %nine = arith.constant 9 : index
      %second = call @loop(%nine) : (index) -> index
      %outside = call @external() {is = "external"} : () -> index
      %sum = arith.addi %any, %four {is = "argument"} : index
      return
    }""")
    solve(root, intervals := Intervals())
    assert {name: intervals.facts.get(op.results[0]) for name, op in ops.items()} == {
        "variable": (1, 9),
        "never": None,
        "count": (0, math.inf),
        "call": (4, 9),
        "external": (-math.inf, math.inf),
        "argument": (-math.inf, math.inf),
    }


def test_values_from_outside_the_root_are_unknown():
    _, ops = read("""func.func @f(%x: index) {
      scf.execute_region { %y = arith.addi %x, %x {is = "inner"} : index  scf.yield } {is = "root"}
      return
    }""")
    solve(ops["root"], intervals := Intervals())
    assert intervals.facts[ops["inner"].results[0]] == (-math.inf, math.inf)


class Needed(SparseBackward):
    def unknown(self, value):
        return True

    def join(self, known, new):
        return True

    def transfer(self, op, results):
        return [any(results) or None] * len(op.operands) if op.pure else None


def test_facts_go_backward_through_calls_regions_and_branches():
    root, ops = read("""
    func.func private @first(%a: i8, %b: i8) -> (i8, i8) { return %a, %b : i8, i8 }
    func.func private @external(i8)
    func.func @f(%x: i8, %c: i1) -> i8 {
      %kept = arith.addi %x, %x {is = "carried"} : i8
      %lost = arith.addi %x, %x {is = "only feeds itself"} : i8
      %r:2 = scf.while (%p = %kept, %q = %lost) : (i8, i8) -> (i8, i8) {
        %go = arith.cmpi slt, %p, %x {is = "loop condition"} : i8
        scf.condition(%go) %p, %q : i8, i8
      } do {
      ^bb0(%p: i8, %q: i8):
        %square = arith.muli %q, %q {is = "square"} : i8
        scf.yield %p, %square : i8, i8
      }
      %s:2 = call @first(%r#0, %r#1) : (i8, i8) -> (i8, i8)
      %sent = arith.addi %x, %x {is = "sent"} : i8
      call @external(%sent) : (i8) -> ()
      %flag = arith.xori %c, %c {is = "condition, also passed"} : i1
      cf.cond_br %flag, ^end(%s#0, %flag : i8, i1), ^end(%x, %c : i8, i1)
    ^end(%result: i8, %ignored: i1):
      return %result : i8
    ^dead:
      %unreached = arith.addi %x, %x {is = "returned by dead code"} : i8
      return %unreached : i8
    }""")
    solve(root, needed := Needed())
    found = {name for name, op in ops.items() if op.results[0] in needed.facts}
    assert found == {"carried", "loop condition", "sent", "condition, also passed"}


class Nearest:
    """The `t.access` ops that may be the nearest one, or "?"."""

    def unknown(self):
        return frozenset("?")

    def nothing(self):
        return frozenset()

    def join(self, known, new):
        return known | new

    def transfer(self, op, state):
        if op.name == "t.access":
            return frozenset([name_of(op)])
        return self.unknown() if op.regions or op.name == "func.call" else state


class LastAccess(Nearest, DenseForward):
    pass


class NextAccess(Nearest, DenseBackward):
    pass


ACCESSES = """
func.func private @callee() { ACCESS(c) return }
func.func private @external()
func.func @f(%flag: i1, %n: index) {
  ACCESS(a)
  scf.if %flag { ACCESS(b) }
  call @callee() : () -> ()
  scf.for %i = %n to %n step %n { ACCESS(d) }
  ACCESS(e)
  %false = arith.constant false
  scf.if %false { ACCESS(x) }
  ACCESS(f)
  call @external() : () -> ()
  ACCESS(g)
  cf.cond_br %flag, ^for_ever, ^end
^for_ever:
  ACCESS(h)
  cf.br ^for_ever
^end:
  return
}"""


def test_states_go_both_ways():
    root, ops = read(re.sub(r"ACCESS\((.)\)", r'"t.access"() {is = "\1"} : () -> ()', ACCESSES))
    solve(root, last := LastAccess(), following := NextAccess())
    dead = ops.pop("x")
    assert (last.before(dead), following.after(dead)) == (None, None)
    before = {name: "".join(sorted(last.before(op))) for name, op in ops.items()}
    assert before == {"a": "?", "b": "a", "c": "ab", "d": "cd", "e": "cd", "f": "e", "g": "?", "h": "gh"}
    after = {name: "".join(sorted(following.after(op))) for name, op in ops.items()}
    assert after == {"a": "bc", "b": "c", "c": "de", "d": "de", "e": "f", "f": "?", "g": "?h", "h": "h"}


def test_the_analysis_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/extending.md").read_text()
    code = re.search(r"```python\n(class Evenness.*?)```", manual, re.DOTALL).group(1)
    root, ops = read("""func.func @f(%x: i8) {
      %six = arith.constant 6 : i8
      %even = arith.muli %x, %six {is = "even"} : i8
      %any = arith.muli %x, %x {is = "any"} : i8
      return
    }""")
    imports = [ConstantLike, ConstantPropagation, IntegerAttr, Op, Sequence, SparseForward, Value, solve]
    for name, op in ops.items():
        names = {each.__name__: each for each in imports} | {"root": root, "value": op.results[0]}
        exec(code, names)
        assert names["is_even"] == (name == "even")
