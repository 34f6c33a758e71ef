"""Seeded modules for the driver benchmarks: many types, constants, loops and functions."""

import random

INTEGERS = ["i8", "i16", "i32", "i64", "index"]
FLOATS = ["f16", "f32", "f64"]
INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "maximumf"]


class Function:
    """Writes one function, in which every value reaches a store or a call."""

    def __init__(self, rng, name, callee):
        self.rng = rng
        self.callee = callee
        self.lines = []
        self.count = 0
        self.integer, self.float = rng.choice(INTEGERS), rng.choice(FLOATS)
        self.shape = f"{rng.randint(2, 64)}x{rng.randint(2, 64)}"
        buffers = ", ".join(f"%{type}s: {self.buffer(type)}" for type in (self.integer, self.float))
        self.header = f"func.func @{name}({buffers}, %n: index, %i: index) {{"

    def buffer(self, type):
        return f"memref<{self.shape}x{type}>"

    def value(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def constant(self, type):
        number = f"{self.rng.uniform(-100, 100):.2f}" if type in FLOATS else self.rng.randint(0, 100)
        return self.value(f"arith.constant {number} : {type}")

    def computation(self, row):
        rng = self.rng
        type = rng.choice([self.integer, self.float])
        place = f"%{type}s[{row}, %i] : {self.buffer(type)}"
        values = [self.value(f"memref.load {place}"), self.constant(type)]
        for _ in range(rng.randint(2, 8)):
            operands = f"{values[-1]}, {rng.choice(values)}"
            if rng.random() < 0.15:
                compare = "cmpf olt" if type in FLOATS else "cmpi slt"
                test = self.value(f"arith.{compare}, {operands} : {type}")
                values.append(self.value(f"arith.select {test}, {values[0]}, {values[-1]} : {type}"))
            else:
                op = rng.choice(FLOAT_OPS if type in FLOATS else INTEGER_OPS)
                values.append(self.value(f"arith.{op} {operands} : {type}"))
        self.lines.append(f"memref.store {values[-1]}, {place}")

    def statement(self):
        choice = self.rng.random()
        if choice < 0.3:
            start, step = self.constant("index"), self.value(f"arith.constant {self.rng.randint(1, 4)} : index")
            self.lines.append(f"scf.for %row = {start} to %n step {step} {{")
            self.computation("%row")
            self.lines.append("}")
        elif choice < 0.4:
            self.lines.append(f"func.call @{self.callee}({self.constant('index')}) : (index) -> ()")
        else:
            self.computation("%n")

    def text(self, op_count):
        while len(self.lines) < op_count:
            self.statement()
        return "\n  ".join([self.header, *self.lines, "func.return"]) + "\n}\n"


def module(op_count, ops_per_function=100, seed=1):
    rng = random.Random(seed)
    # The last statement of a function runs over by a few ops.
    functions = [
        Function(rng, f"f{number}", "sink").text(ops_per_function - 6)
        for number in range(max(op_count // ops_per_function, 1))
    ]
    return "func.func private @sink(index)\n" + "".join(functions)
