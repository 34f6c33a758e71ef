"""The C of random scalar and loop programs, built by cc, prints what pyopt-run prints."""

import subprocess
from itertools import count
from random import Random

import pytest

WIDTHS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
PROGRAMS = 12
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("math", "stdbool", "stddef", "stdint", "stdio"))
RUNTIME = """
void printI64(int64_t number) { printf("%lld", (long long) number); }
void printNewline(void) { puts(""); }
int main(void) { entry(); }
"""


class Writer:
    """Prints every value that it computes. Divisors and shifts are kept in range."""

    def __init__(self, seed):
        self.random, self.numbers, self.lines = Random(seed), count(), []

    def name(self):
        return f"%v{next(self.numbers)}"

    def op(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, number, type):
        return self.op(f"arith.constant {number} : {type}")

    def value(self, known, type):
        if known[type] and self.random.random() < 0.8:
            return self.random.choice(known[type])
        limit = 1 << self.random.choice((3, WIDTHS[type] - 1))
        return self.constant(self.random.randrange(-limit, limit), type)

    def arithmetic(self, known, type, a, b):
        name = self.random.choice("addi subi muli andi ori xori divsi divui remsi remui shli shrsi shrui".split())
        if name.startswith(("sh", "div", "rem")):
            b = self.op(f"arith.andi {b}, {self.constant(WIDTHS[type] - 1, type)} : {type}")
            b = self.op(f"arith.ori {b}, {self.constant(1, type)} : {type}")
        return self.op(f"arith.{name} {a}, {b} : {type}")

    def comparison(self, type, a, b):
        predicate = self.random.choice("eq ne slt sle sgt sge ult ule ugt uge".split())
        return self.op(f"arith.cmpi {predicate}, {a}, {b} : {type}")

    def of_bits(self, known, type, a, b):
        chosen = self.comparison("i1", self.comparison(type, a, b), self.comparison(type, b, a))
        return self.op(f"arith.select {chosen}, {a}, {b} : {type}")

    def of_floats(self, known, type, a, b):
        x = self.op(f"arith.{self.random.choice('su')}itofp {self.value(known, 'i16')} : i16 to f32")
        y = self.op(f"arith.sitofp {self.comparison(type, a, b)} : i1 to f32")
        z = self.op(f"arith.{self.random.choice(('addf', 'subf', 'mulf', 'divf'))} {y}, {y} : f32")
        predicate = self.random.choice("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split())
        return self.op(f"arith.select {self.op(f'arith.cmpf {predicate}, {x}, {z} : f32')}, {a}, {b} : {type}")

    def cast(self, value, source, target):
        if "index" in (source, target):
            name = self.random.choice(("index_cast", "index_castui"))
        else:
            name = "trunci" if WIDTHS[source] > WIDTHS[target] else self.random.choice(("extsi", "extui"))
        return value if source == target else self.op(f"arith.{name} {value} : {source} to {target}")

    def resized(self, known, type, a, b):
        source = self.random.choice(list(WIDTHS))
        return self.cast(self.value(known, source), source, type)

    def body(self, known, type, *arguments):
        inner = {each: list(values) for each, values in known.items()}
        inner[type] += arguments
        self.statements(inner, 2, (self.arithmetic, self.resized))
        return self.value(inner, type)

    def conditional(self, known, type, a, b):
        result = self.op(f"scf.if {self.comparison(type, a, b)} -> {type} {{")
        for ending in ("} else {", "}"):
            self.lines.append(f"scf.yield {self.body(known, type)} : {type} {ending}")
        return result

    def counted(self, known, type, a, b):
        lower, upper, step = (self.constant(self.random.randint(*ends), "index") for ends in ((-3, 2), (-1, 6), (1, 2)))
        result, i, x, y = (self.name() for _ in range(4))
        header = f"{i} = {lower} to {upper} step {step} iter_args({x} = {a}, {y} = {b})"
        self.lines.append(f"{result}:2 = scf.for {header} -> ({type}, {type}) {{")
        last = self.body(known, type, x, y, self.cast(i, "index", type))
        self.lines.append(f"scf.yield {last}, {x} : {type}, {type} }}")
        return f"{result}#1"

    def halving(self, known, type, a, b):
        x, y, one = self.name(), self.name(), self.constant(1, type)
        result = self.op(f"scf.while ({x} = {a}) : ({type}) -> {type} {{")
        goes_on = self.op(f"arith.cmpi ugt, {x}, {self.op(f'arith.ori {b}, {one} : {type}')} : {type}")
        self.lines.append(f"scf.condition({goes_on}) {x} : {type} }} do {{ ^bb0({y}: {type}):")
        self.lines.append(f"scf.yield {self.op(f'arith.shrui {y}, {one} : {type}')} : {type} }}")
        return result

    def statements(self, known, length, recipes):
        for _ in range(length):
            type = self.random.choice(list(WIDTHS))
            made = self.random.choice(recipes)(known, type, self.value(known, type), self.value(known, type))
            known[type].append(made)
            self.lines.append(f"func.call @show({self.cast(made, type, 'i64')}) : (i64) -> ()")

    def function(self, name):
        """It takes its numbers as arguments, so that they are not folded away."""
        known = {type: [f"%{type}_{index}" for index in range(2)] for type in WIDTHS}
        types = ", ".join(type for type in WIDTHS for _ in range(2))
        self.lines.append(f"func.func @{name}({', '.join(f'{v}: {type}' for type in WIDTHS for v in known[type])}) {{")
        flat = (*[self.arithmetic] * 4, self.of_bits, self.of_floats, self.resized)
        self.statements(known, 10, (*flat, self.conditional, self.counted, self.halving))
        self.lines.append(f"return }} func.func @run_{name}() {{")
        arguments = ", ".join(self.value({type: []}, type) for type in WIDTHS for _ in range(2))
        self.lines.append(f"call @{name}({arguments}) : ({types}) -> () return }}")
        return "\n".join(self.lines)


def output(finished):
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def program(run):
    calls = "\n".join(f"call @run_p{seed}() : () -> ()" for seed in range(PROGRAMS))
    source = f"""
        func.func private @printI64(i64)
        func.func private @printNewline()
        func.func @show(%x: i64) {{ call @printI64(%x) : (i64) -> () call @printNewline() : () -> () return }}
        {" ".join(Writer(seed).function(f"p{seed}") for seed in range(PROGRAMS))}
        func.func @entry() {{ {calls} return }}"""
    return source, output(run("pyopt-run", "-e", "entry", "--entry-point-result=void", input=source))


@pytest.mark.parametrize(("passes", "flags"), [([], ["--declare-variables-at-top"]), (["--form-expressions"], [])])
def test_c_prints_the_same(run, program, passes, flags, tmp_path):
    source, expected = program
    converted = output(run("pyopt", "--convert-to-emitc", *passes, input=source))
    c = HEADERS + output(run("pyopt-translate", "--mlir-to-cpp", *flags, input=converted)) + RUNTIME
    subprocess.run(["cc", "-w", "-x", "c", "-", "-o", tmp_path / "program"], input=c, text=True, check=True)
    assert len(expected.split()) >= 10 * PROGRAMS
    assert subprocess.check_output(tmp_path / "program", text=True) == expected
