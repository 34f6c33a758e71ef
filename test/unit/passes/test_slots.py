"""Random programs on structs, with random control flow, compute the same before and after --sroa --mem2reg."""

import random

import pytest

import pyopt

STRUCT = "!llvm.struct<(i8, i32, array<2 x i64>, struct<(i16, i16)>)>"
SIZE = 28
FIELDS = {"0": 8, "1": 32, "2, 0": 64, "2, 1": 64, "3, 0": 16, "3, 1": 16}
SLOTS = ("%s0", "%s1", "%s2")


class Program:
    """Each block does some accesses and then branches anywhere, until the fuel runs out."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []

    def do(self, text):
        self.lines.append(text)

    def value(self, text):
        self.do(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, number, type="i64"):
        return self.value(f"llvm.mlir.constant({number} : {type}) : {type}")

    def address(self, slot, field):
        return self.value(f"llvm.getelementptr {slot}[0, {field}] : (!llvm.ptr) -> !llvm.ptr, {STRUCT}")

    def some_place(self):
        """The address of a field, and a width that fits in it."""
        field = self.random.choice(list(FIELDS))
        width = self.random.choice([width for width in (8, 16, 32, 64) if width <= FIELDS[field]])
        return self.address(self.random.choice(SLOTS), field), width

    def load(self, address, width):
        loaded = self.value(f"llvm.load {address} : !llvm.ptr -> i{width}")
        return loaded if width == 64 else self.value(f"llvm.zext {loaded} : i{width} to i64")

    def mix(self, value):
        """Fold a value into the hash, and give the new hash."""
        product = self.value(f"llvm.mul {self.load('%hash', 64)}, {self.constant(1000003)} : i64")
        mixed = self.value(f"llvm.add {product}, {value} : i64")
        self.do(f"llvm.store {mixed}, %hash : i64, !llvm.ptr")
        return mixed

    def fill(self, slot, length):
        byte, count = self.constant(self.random.randrange(100), "i8"), self.constant(length)
        self.do(f'"llvm.intr.memset"({slot}, {byte}, {count}) <{{isVolatile = false}}> : (!llvm.ptr, i8, i64) -> ()')

    def access(self):
        kind = self.random.random()
        if kind < 0.1:
            self.fill(self.random.choice(SLOTS), self.random.choice((1, 8, 16, SIZE)))
        elif kind < 0.2:
            operands = ", ".join([*self.random.sample(SLOTS, 2), self.constant(SIZE)])
            self.do(f'"llvm.intr.memcpy"({operands}) <{{isVolatile = false}}> : (!llvm.ptr, !llvm.ptr, i64) -> ()')
        else:
            value, (address, width) = self.mix(self.load(*self.some_place())), self.some_place()
            value = value if width == 64 else self.value(f"llvm.trunc {value} : i64 to i{width}")
            self.do(f"llvm.store {'volatile ' * (kind > 0.98)}{value}, {address} : i{width}, !llvm.ptr")

    def block(self, name, names):
        self.do(f"{name}:")
        for _ in range(self.random.randrange(4)):
            self.access()
        fuel = self.value(f"llvm.sub {self.load('%fuel', 64)}, %one : i64")
        self.do(f"llvm.store {fuel}, %fuel : i64, !llvm.ptr")
        has_fuel = self.value(f'llvm.icmp "sgt" {fuel}, %one : i64')
        self.do(f"llvm.cond_br {has_fuel}, {name}_on, ^exit")
        self.do(f"{name}_on:")
        choice = self.value(f"llvm.urem {self.mix(fuel)}, {self.constant(3)} : i64")
        default, first, second = self.random.choices(names, k=3)
        self.do(f"llvm.switch {choice} : i64, {default} [0: {first}, 1: {second}]")

    def text(self):
        self.do("%one = llvm.mlir.constant(1 : i64) : i64")
        for name, type in {"%hash": "i64", "%fuel": "i64", **dict.fromkeys(SLOTS, STRUCT)}.items():
            self.do(f"{name} = llvm.alloca %one x {type} : (i64) -> !llvm.ptr")
        self.do("llvm.store %seed, %hash : i64, !llvm.ptr")
        self.do(f"llvm.store {self.constant(40)}, %fuel : i64, !llvm.ptr")
        for slot in SLOTS:
            self.fill(slot, SIZE)
        names = [f"^b{number}" for number in range(self.random.randint(2, 7))]
        self.do(f"llvm.br {names[0]}")
        for name in names:
            self.block(name, names)
        self.do("^exit:")
        hashes = [self.mix(self.load(self.address(slot, field), FIELDS[field])) for slot in SLOTS for field in FIELDS]
        self.do(f"llvm.return {hashes[-1]} : i64")
        body = "\n".join(self.lines)
        return f"""
            llvm.func @program(%seed: i64) -> i64 {{\n{body}\n}}
            func.func @run(%seed: i64) -> i64 {{
              %hash = llvm.call @program(%seed) : (i64) -> i64
              return %hash : i64
            }}"""


@pytest.mark.parametrize("seed", range(25))
def test_splitting_and_promoting_keep_the_result(seed):
    text = Program(seed).text()
    module = pyopt.parse(text)
    pyopt.run_pipeline(module, "builtin.module(sroa,mem2reg)")
    assert str(module).count("llvm.load") < text.count("llvm.load")
    before, after = pyopt.compile(text, opt_level=0), pyopt.compile(module, opt_level=0)
    assert [after.run(start) for start in range(5)] == [before.run(start) for start in range(5)]
