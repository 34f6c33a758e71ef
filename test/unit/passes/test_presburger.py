"""Integer sets, against enumeration of small ones and against isl on unbounded ones; dependences, against a run."""

import random
from itertools import product

import islpy
import pytest
from random_nests.generator import generate
from random_nests.interpreter import Buffer, Interpreter

import pyopt
from pyopt.analysis.presburger import omega
from pyopt.analysis.presburger.rows import ONE, Quotient, UndecidedError, added, floor_divided
from pyopt.analysis.presburger.shadows import constant_bounds, exact_bounds, project_out
from pyopt.analysis.presburger.system import System
from pyopt.dialects.affine.analysis.dependences import conflicts, may_be_satisfied
from pyopt.dialects.affine.analysis.loops import induction_variables
from pyopt.dialects.affine.analysis.touches import Memory

NAMES, REACH = "xyz", 4


def random_row(numbers):
    row = {name: numbers.choice([0, 0, 1, -1, 2, -2, 3, -3, 5, -7]) for name in NAMES}
    return added({}, {**row, ONE: numbers.randint(-9, 12)})


def random_system(seed, *, bounded):
    numbers, system = random.Random(seed), System(NAMES)
    for name, sign in product(NAMES * bounded, (1, -1)):
        system.require_nonnegative({name: sign, ONE: REACH})
    for _ in range(numbers.randint(2, 5)):
        row = random_row(numbers)
        if numbers.random() < 0.2:
            row = added(row, floor_divided(random_row(numbers), numbers.randint(2, 5)), numbers.choice([1, -3]))
        (system.require_zero if numbers.random() < 0.15 else system.require_nonnegative)(row)
    return system


def value_of(row, point):
    def of(variable):
        is_quotient = isinstance(variable, Quotient)
        return value_of(variable.dividend, point) // variable.divisor if is_quotient else point.get(variable, 1)

    return sum(factor * of(variable) for variable, factor in row.items())


def holds(system, point):
    are_zero = all(value_of(row, point) == 0 for row in system.equalities)
    return are_zero and all(value_of(row, point) >= 0 for row in system.inequalities)


def points_of(system, names=NAMES):
    grid = product(range(-REACH, REACH + 1), repeat=len(names))
    return {point for point in grid if holds(system, dict(zip(names, point, strict=True)))}


@pytest.mark.parametrize("seed", range(120))
def test_against_enumeration(seed):
    system, other = random_system(seed, bounded=True), random_system(seed + 1000, bounded=True)
    points = points_of(system)
    assert system.is_empty() == (not points)
    assert system.is_covered_by([other]) == (points <= points_of(other))
    assert {each for piece in system.projected(["x", "y"]) for each in points_of(piece, "xy")} == {
        each[:2] for each in points
    }
    sums = [x + 2 * y for x, y, _ in points]
    assert exact_bounds(system, {"x": 1, "y": 2}) == (min(sums, default=None), max(sums, default=None))
    if points:
        low, high = constant_bounds(system, "x")
        assert all(low <= x <= high for x, _, _ in points)
        project_out(system, ["z", *system.locals])
        assert points_of(system, "xy") >= {each[:2] for each in points}


def spelled(row):
    def term(variable):
        is_quotient = isinstance(variable, Quotient)
        return f"floor(({spelled(variable.dividend)}) / {variable.divisor})" if is_quotient else variable or "1"

    return " + ".join([f"{factor} * {term(variable)}" for variable, factor in row.items()]) or "0"


def in_isl(system, names=NAMES):
    rows = [
        *[f"{spelled(row)} = 0" for row in system.equalities],
        *[f"{spelled(row)} >= 0" for row in system.inequalities],
    ]
    return islpy.Set(f"{{ [{', '.join(names)}] : {' and '.join(rows) or 'true'} }}")


@pytest.mark.parametrize("seed", range(120))
def test_against_isl(seed):
    system = random_system(seed, bounded=False)
    theirs = in_isl(system)
    assert system.is_empty() == theirs.is_empty()
    pieces = list(system.projected(["x", "y"]))
    for x, y in product((-40, -3, 0, 1, 7), repeat=2):
        column = theirs.intersect(islpy.Set(f"{{ [{x}, {y}, z] }}"))
        assert any(holds(piece, {"x": x, "y": y}) for piece in pieces) != column.is_empty()
    if not theirs.is_empty():
        ends = theirs.dim_min_val(0), theirs.dim_max_val(0)
        assert exact_bounds(system, {"x": 1}) == tuple([end.to_python() if end.is_int() else None for end in ends])


def test_past_the_budget_a_dependence_is_assumed(monkeypatch):
    empty = System("x").where(nonnegative=[{"x": 2, ONE: -1}, {"x": -2, ONE: 1}])
    assert not may_be_satisfied(empty)
    monkeypatch.setattr(omega, "BUDGET", 1)
    with pytest.raises(UndecidedError):
        empty.is_empty()
    assert may_be_satisfied(empty)


class Recorder(Interpreter):
    """Lists each access, with its cell and the values of its induction variables."""

    def __init__(self, module):
        super().__init__(module)
        self.runs = {}

    def record(self, op):
        cell = tuple(self.applied(op.map, op.inputs))
        self.runs.setdefault(op, []).append(
            (sum(map(len, self.runs.values())), cell, self.get(induction_variables(op)))
        )

    def affine_load(self, op, *operands):
        self.record(op)
        return super().affine_load(op, *operands)

    def affine_store(self, op, *operands):
        self.record(op)
        return super().affine_store(op, *operands)


@pytest.mark.parametrize("seed", range(25))
def test_direction_vectors_are_those_of_a_run(seed):
    text = generate(seed).replace("to %n", "to 3").replace("to %m", "to 2").replace("(n, 4)", "(4)")
    module, memory = pyopt.parse(text).op, Memory()
    recorder = Recorder(module)
    recorder.call("f", [Buffer((16, 16)), Buffer((16, 16)), Buffer((16,)), Buffer((16,)), 0, 0])
    for each in conflicts(memory.touches_in(recorder.functions["f"]), memory):
        if each.is_exact:
            pairs = product(*[recorder.runs.get(touch.op, []) for touch in (each.source, each.sink)])
            met = [(first[2], second[2]) for first, second in pairs if first[0] < second[0] and first[1] == second[1]]
            seen = {
                "".join("=<>"[(a < b) + 2 * (a > b)] for a, b, _ in zip(*pair, each.common, strict=False))
                for pair in met
            }
            assert set(each.direction_vectors()) == seen
