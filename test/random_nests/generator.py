"""Writes a function of a few loop nests over shared buffers. Every subscript is within bounds."""

import random

SIZE = 16
MATRIX, ROW = f"memref<{SIZE}x{SIZE}xi64>", f"memref<{SIZE}xi64>"
VIEW = f"memref<{SIZE}xi64, strided<[1], offset: {SIZE * 2}>>"
#: The greatest value of the function's two index arguments, which may also be negative.
LIMIT = 5

PRELUDE = f"""func.func private @bump(%row: {ROW}) {{
  %old = affine.load %row[2] : {ROW}
  %new = arith.addi %old, %old : i64
  affine.store %new, %row[3] : {ROW}
  return
}}
func.func @f(%A: {MATRIX}, %B: {MATRIX}, %x: {ROW}, %y: {ROW}, %n: index, %m: index) -> i64 {{
  %k = arith.constant 3 : i64
  %T = memref.alloc() : {MATRIX}
  %t = memref.alloc() : {ROW}
  %view = memref.subview %A[2, 0] [1, {SIZE}] [1, 1] : {MATRIX} to {VIEW}"""
BUFFERS = {"%A": MATRIX, "%B": MATRIX, "%T": MATRIX, "%x": ROW, "%y": ROW, "%t": ROW, "%view": VIEW}


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.count = [], 0
        #: How often it strays from plain loops and subscripts, which passes are keenest to transform.
        self.wildness = self.random.choice([0.03, 0.1, 0.25, 0.5])
        self.extent = self.random.choice([2, 4, 4, 5, 6])
        self.buffers = self.random.sample(list(BUFFERS), self.random.choice([2, 3, 4]))
        self.written = []
        #: Whether each nest writes a buffer of its own, and reads what an earlier one wrote.
        self.is_chain = self.random.random() < 0.5
        self.target = None
        self.total = "%k"

    def strays(self, share=1):
        return self.random.random() < self.wildness * share

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def function(self):
        def nests(outer):
            for _ in range(self.random.choice([1, 2, 2, 3, 4])):
                self.target = self.random.choice([each for each in BUFFERS if each not in self.written] or ["%B"])
                self.loop(outer, self.random.choice([1, 2, 2, 3]))
                if self.strays(0.4):
                    self.lines.append(f"func.call @bump({self.random.choice(['%x', '%y'])}) : ({ROW}) -> ()")
                elif self.strays(0.5):
                    self.statement(outer)

        if self.random.random() < 0.15:
            self.lines.append("affine.for %outer = 0 to 2 {")
            nests({"%outer": 1})
            self.lines.append("}")
        else:
            nests({})
        return "\n".join([PRELUDE, *self.lines, f"return {self.total} : i64", "}"])

    def loop(self, outer, depth):
        """`outer` has the greatest value of each induction variable around it."""
        variable, lower, upper, step = self.name(), "0", str(self.extent), 1
        if self.strays():
            lower = str(self.random.choice([1, 2, *outer]))
            lower = lower if lower.isdigit() else f"affine_map<(i) -> (i)>({lower})"
        if self.strays():
            upper = self.random.choice(["0", "1", "3", "6", "%n", "%m", "min affine_map<()[n] -> (n, 4)>()[%n]"])
        if self.strays(0.5):
            step = self.random.choice([2, 3])
        header = f"affine.for {variable} = {lower} to {upper} step {step}"
        around = {**outer, variable: max(LIMIT, self.extent) - 1 if upper != "6" else 5}
        is_sum = not outer and self.strays(0.5)
        carried, result = self.name(), self.name()
        self.lines.append(
            f"{result} = {header} iter_args({carried} = {self.total}) -> i64 {{" if is_sum else f"{header} {{"
        )
        if depth > 1:
            for _ in range(2 if self.strays(0.5) else 1):
                if self.strays():
                    self.statement(around)
                self.loop(around, depth - 1)
        if depth == 1 or self.strays():
            for _ in range(self.random.choice([1, 1, 1, 2, 3])):
                self.statement(around)
        if is_sum:
            term, total = self.load(around), self.name()
            self.lines += [f"{total} = arith.addi {carried}, {term} : i64", f"affine.yield {total} : i64"]
            self.total = result
        self.lines.append("}")

    def subscript(self, variables, preferred):
        if not self.strays() and preferred:
            return preferred
        one, other = (self.random.choice(list(variables) or ["1"]) for _ in range(2))
        forms = ["0", "3", one, f"{one} + 1", f"{one} + 2", f"{one} * 2", f"{one} + {other}", f"5 - {one}"]
        return self.random.choice([*forms, f"{one} floordiv 2", f"{one} mod 2", f"{one} - {other} + 5"])

    def place(self, buffer, variables):
        rank = 2 if BUFFERS[buffer] is MATRIX else 1
        plain = list(variables)[-3:]
        plain = plain[:rank] if self.random.random() < 0.7 else self.random.sample(plain, len(plain))
        subscripts = [self.subscript(variables, each) for each in [*plain, None, None][:rank]]
        return f"{buffer}[{', '.join(subscripts)}] : {BUFFERS[buffer]}"

    def load(self, variables):
        readable = [each for each in self.buffers if each.lower() != "%t" or each in self.written] or ["%y"]
        buffer = self.written[-1] if self.written and self.random.random() < 0.5 else self.random.choice(readable)
        if self.is_chain and not self.strays():
            buffer = self.random.choice([each for each in self.written if each != self.target][-2:] or ["%y"])
        self.lines.append(f"{(value := self.name())} = affine.load {self.place(buffer, variables)}")
        return value

    def statement(self, variables):
        is_guarded = variables and self.strays(0.3)
        if is_guarded:
            self.lines.append(f"affine.if affine_set<(i) : (i - 2 >= 0)>({self.random.choice(list(variables))}) {{")
            if self.random.random() < 0.4:
                self.lines.append("} else {")
        value = "%k"
        if variables and self.random.random() < 0.4:
            self.lines.append(f"{(value := self.name())} = arith.index_cast {list(variables)[-1]} : index to i64")
        for _ in range(self.random.choice([0, 1, 1, 1, 2])):
            loaded, scaled, total = self.load(variables), self.name(), self.name()
            self.lines += [f"{scaled} = arith.muli {loaded}, %k : i64", f"{total} = arith.addi {scaled}, {value} : i64"]
            value = total
        self.written.append(self.target if self.is_chain and not self.strays() else self.random.choice(self.buffers))
        self.lines.append(f"affine.store {value}, {self.place(self.written[-1], variables)}")
        if is_guarded:
            self.lines.append("}")


def generate(seed):
    return Generator(seed).function()
