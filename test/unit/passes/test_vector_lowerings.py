"""mlir-opt's vector lowerings against pyopt's own, which shares no pattern with them above single rows."""

import math
import random

import numpy as np
import pytest

import pyopt

BASE = "memref<?x?x?xf32>"


def vector(shape, element="f32"):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>"


def affine_map(count, dims):
    results = ", ".join("0" if dim is None else f"d{dim}" for dim in dims)
    return f"affine_map<({', '.join(f'd{dim}' for dim in range(count))}) -> ({results})>"


class Case:
    """A function of one random op, on numbers that no fold can see."""

    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), []

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number):
        return self.emit(f"arith.addi %zero, {self.emit(f'arith.constant {number} : index')} : index")

    def shape(self, least=1, most=3):
        return [self.random.choice([1, 2, 3, 4]) for _ in range(self.random.randint(least, most))]

    def operand(self, shape):
        flat, start = vector([math.prod(shape)]), self.index(self.random.randrange(64))
        row = self.emit(f"vector.load %data[{start}] : memref<?xf32>, {flat}")
        return self.emit(f"vector.shape_cast {row} : {flat} to {vector(shape)}")

    def mask(self, shape):
        if self.random.random() < 0.3:
            sizes = [self.random.randint(1, size) for size in shape]
            return self.emit(f"vector.constant_mask {sizes} : {vector(shape, 'i1')}")
        sizes = ", ".join(self.index(self.random.randint(0, size + 2)) for size in shape)
        return self.emit(f"vector.create_mask {sizes} : {vector(shape, 'i1')}")

    def transfer(self, dims, shape):
        """The subscripts, and what follows the padding."""
        indices = ", ".join(self.index(self.random.randrange(3)) for _ in range(3))
        in_memory = [shape[dims.index(dim)] for dim in range(3) if dim in dims]
        mask = f", {self.mask(in_memory)}" if in_memory and self.random.random() < 0.5 else ""
        flags = [
            dim is None or (size <= 2 and self.random.random() < 0.5) for dim, size in zip(dims, shape, strict=True)
        ]
        in_bounds = str(flags).lower()
        return f"%base[{indices}]", f"{mask} {{in_bounds = {in_bounds}, permutation_map = {affine_map(3, dims)}}}"

    def read(self):
        shape = self.shape()
        place, rest = self.transfer(self.random.sample([0, 1, 2, None], len(shape)), shape)
        return f"vector.transfer_read {place}, %pad{rest} : {BASE}, {vector(shape)}", shape

    def write(self):
        shape = self.shape()
        place, rest = self.transfer(self.random.sample([0, 1, 2], len(shape)), shape)
        self.lines.append(f"vector.transfer_write {self.operand(shape)}, {place}{rest} : {vector(shape)}, {BASE}")
        return self.broadcast()

    def broadcast(self):
        shape = self.shape()
        source = [self.random.choice([1, size]) for size in shape[self.random.randrange(len(shape)) :]]
        return f"vector.broadcast {self.operand(source)} : {vector(source)} to {vector(shape)}", shape

    def transpose(self):
        old = self.shape(2)
        order = self.random.sample(range(len(old)), len(old))
        new = [old[dim] for dim in order]
        return f"vector.transpose {self.operand(old)}, {order} : {vector(old)} to {vector(new)}", new

    def shape_cast(self):
        old = self.shape(2)
        new = self.random.sample(old, len(old))
        value = self.emit(f"arith.negf {self.operand(old)} : {vector(old)}")
        negated = self.emit(f"vector.shape_cast {value} : {vector(old)} to {vector(new)}")
        return f"arith.negf {negated} : {vector(new)}", new

    def slices(self):
        whole = self.shape()
        sizes = [self.random.randint(1, size) for size in whole]
        first, second = ([self.random.randint(0, a - b) for a, b in zip(whole, sizes, strict=True)] for _ in range(2))
        strides, types = f"strides = {[1] * len(whole)}", (vector(whole), vector(sizes))
        piece = self.emit(
            f"vector.extract_strided_slice {self.operand(whole)} {{offsets = {first}, sizes = {sizes}, {strides}}}"
            f" : {types[0]} to {types[1]}"
        )
        rest = f"{{offsets = {second}, {strides}}} : {types[1]} into {types[0]}"
        return f"vector.insert_strided_slice {piece}, {self.operand(whole)} {rest}", whole

    def contract(self):
        roles = ["m", "k", *self.random.choice(["", "n", "n", "nb", "nk"])]
        self.random.shuffle(roles)
        extents, count = [self.random.randint(2, 3) for _ in roles], len(roles)
        loops = [[dim for dim, role in enumerate(roles) if role in used] for used in ("bmk", "bnk", "bmn")]
        loops = [self.random.sample(each, len(each)) for each in loops]
        shapes = [[extents[dim] for dim in each] for each in loops]
        maps = ", ".join(affine_map(count, each) for each in loops)
        iterators = ", ".join('"reduction"' if role == "k" else '"parallel"' for role in roles)
        lhs, rhs, result = map(vector, shapes)
        text = (
            f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
            f" {', '.join(map(self.operand, shapes))} : {lhs}, {rhs} into {result}"
        )
        if self.random.random() < 0.5:
            text = f"vector.mask {self.mask(extents)} {{ {text} }} : {vector(extents, 'i1')} -> {result}"
        return text, shapes[2]

    def function(self, name, kind):
        text, shape = getattr(self, kind)()
        flat = vector([math.prod(shape)])
        row = self.emit(f"vector.shape_cast {self.emit(text)} : {vector(shape)} to {flat}")
        return "\n".join(
            [
                f"func.func @{name}(%data: memref<?xf32>, %base: {BASE}, %out: memref<?xf32>,",
                "%zero: index, %pad: f32) {",
                *self.lines,
                f"vector.store {row}, %out[%zero] : memref<?xf32>, {flat}",
                "return }",
            ]
        )


def results(module, count):
    compiled = pyopt.compile(module, opt_level=0)
    for number in range(count):
        data = (np.arange(200, dtype=np.float32) * 7) % 23
        base, out = np.arange(100, 164, dtype=np.float32).reshape(4, 4, 4), np.zeros(64, np.float32)
        getattr(compiled, f"f{number}")(data, base, out, 0, -1.0)
        yield number, base.tolist(), out.tolist()


TO_SCF = ["convert-vector-to-scf", "convert-vector-to-scf{full-unroll}", "convert-vector-to-scf{target-rank=0}"]
TO_LLVM = [
    "convert-vector-to-llvm",
    "convert-vector-to-llvm{vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d}",
]
PIPELINES = {
    **{kind: [*TO_SCF, "convert-vector-to-scf,convert-vector-to-llvm"] for kind in ("read", "write")},
    **dict.fromkeys(("broadcast", "transpose", "shape_cast", "slices", "contract"), TO_LLVM),
}


@pytest.mark.parametrize("kind", PIPELINES)
def test_results_stay(kind):
    count = 16
    text = "\n".join(Case(number).function(f"f{number}", kind) for number in range(count))
    expected = list(results(pyopt.parse(text), count))
    for pipeline in PIPELINES[kind]:
        lowered = pyopt.run_pipeline(pyopt.parse(text), pipeline)
        assert str(lowered) != str(pyopt.parse(text))
        assert list(results(lowered, count)) == expected, pipeline
