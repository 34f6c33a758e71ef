"""Random vector ops give NumPy's results, as they are and after each pass. `PYOPT_VECTOR_CASES=300` is a long run."""

import math
import os
import random

import numpy as np
import pytest

import pyopt

BASE = "memref<?x?x?xf32>"
DATA, PADDING = (np.arange(600, dtype=np.float32) * 7) % 23, -1.0
COMBINERS = {"add": np.add, "maximumf": np.maximum, "minnumf": np.minimum}


def fresh_base():
    return np.arange(100, 164, dtype=np.float32).reshape(4, 4, 4)


def vector(shape, element="f32"):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>"


def vector_or_scalar(shape):
    return vector(shape) if shape else "f32"


def affine_map(count, dims):
    results = ", ".join("0" if dim is None else f"d{dim}" for dim in dims)
    return f"affine_map<({', '.join(f'd{dim}' for dim in range(count))}) -> ({results})>"


def picked(sequence, positions):
    return tuple(sequence[position] for position in positions)


class Case:
    """A function of one random op, on numbers that no fold can see. Each kind gives the op's text and its value."""

    def __init__(self, seed, kind):
        self.random, self.lines, self.base = random.Random(seed), [], fresh_base()
        text, self.expected = getattr(self, kind)()
        shape, value = self.expected.shape, self.emit(text)
        flat = vector([math.prod(shape)])
        flatten = "shape_cast" if shape else "broadcast"
        row = self.emit(f"vector.{flatten} {value} : {vector_or_scalar(shape)} to {flat}")
        self.lines.append(f"vector.store {row}, %out[%zero] : memref<?xf32>, {flat}")

    def function(self, name):
        arguments = f"%data: memref<?xf32>, %base: {BASE}, %out: memref<?xf32>, %zero: index, %pad: f32"
        return "\n".join([f"func.func @{name}({arguments}) {{", *self.lines, "return }"])

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number):
        return self.emit(f"arith.addi %zero, {self.emit(f'arith.constant {number} : index')} : index")

    def shape(self, least=1, most=3):
        return [self.random.choice([1, 2, 3, 4]) for _ in range(self.random.randint(least, most))]

    def operand(self, shape):
        count, start = math.prod(shape), self.random.randrange(64)
        numbers = DATA[start : start + count].reshape(shape).copy()
        if not shape:
            return self.emit(f"memref.load %data[{self.index(start)}] : memref<?xf32>"), numbers
        row = self.emit(f"vector.load %data[{self.index(start)}] : memref<?xf32>, {vector([count])}")
        return self.emit(f"vector.shape_cast {row} : {vector([count])} to {vector(shape)}"), numbers

    def mask(self, shape):
        if self.random.random() < 0.3:
            sizes = [self.random.randint(1, size) for size in shape]
            text = f"vector.constant_mask {sizes}"
        else:
            sizes = [self.random.randint(0, size + 2) for size in shape]
            text = f"vector.create_mask {', '.join(map(self.index, sizes))}"
        lanes = np.zeros(shape, bool)
        lanes[tuple(map(slice, sizes))] = True
        return self.emit(f"{text} : {vector(shape, 'i1')}"), lanes

    def perhaps_masked(self, text, loops, result):
        if self.random.random() < 0.5:
            return text, np.ones(loops, bool)
        mask, lanes = self.mask(loops)
        return f"vector.mask {mask} {{ {text} }} : {vector(loops, 'i1')} -> {vector_or_scalar(result)}", lanes

    def transfer(self, choices):
        """The shape, the subscripts, what follows the padding, and the place in memory of each lane that has one."""
        shape = self.shape(0)
        if len(shape) > 1 and self.random.random() < 0.15:
            shape[:2] = 66 if len(shape) == 2 else 23, 3
        dims, starts = self.random.sample(choices, len(shape)), [self.random.randrange(3) for _ in range(3)]
        in_memory = [dims.index(dim) for dim in range(3) if dim in dims]
        mask, lanes = self.mask(picked(shape, in_memory)) if in_memory and self.random.random() < 0.5 else (None, None)
        places = {}
        for at in np.ndindex(*shape):
            place = tuple(start + (at[dims.index(dim)] if dim in dims else 0) for dim, start in enumerate(starts))
            if max(place) < 4 and (mask is None or lanes[picked(at, in_memory)]):
                places[at] = place
        flags = [
            dim is None or (size <= 2 and self.random.random() < 0.5) for dim, size in zip(dims, shape, strict=True)
        ]
        rest = f" {{in_bounds = {str(flags).lower()}, permutation_map = {affine_map(3, dims)}}}"
        return shape, f"%base[{', '.join(map(self.index, starts))}]", f", {mask}" * bool(mask) + rest, places

    def read(self):
        shape, subscripts, rest, places = self.transfer([0, 1, 2, None])
        expected = np.full(shape, PADDING)
        for at, place in places.items():
            expected[at] = self.base[place]
        text = f"vector.transfer_read {subscripts}, %pad{rest} : {BASE}, {vector(shape)}"
        return text if shape else f"vector.extract {self.emit(text)}[] : f32 from vector<f32>", expected

    def write(self):
        shape, subscripts, rest, places = self.transfer([0, 1, 2])
        value, numbers = self.operand(shape)
        value = value if shape else self.emit(f"vector.broadcast {value} : f32 to vector<f32>")
        for at, place in places.items():
            self.base[place] = numbers[at]
        self.lines.append(f"vector.transfer_write {value}, {subscripts}{rest} : {vector(shape)}, {BASE}")
        return self.broadcast()

    def broadcast(self):
        shape = self.shape()
        source = [self.random.choice([1, size]) for size in shape[self.random.randrange(len(shape)) :]]
        value, numbers = self.operand(source)
        return f"vector.broadcast {value} : {vector(source)} to {vector(shape)}", np.broadcast_to(numbers, shape)

    def transpose(self):
        old = self.shape(2)
        order, (value, numbers) = self.random.sample(range(len(old)), len(old)), self.operand(old)
        turned = numbers.transpose(order)
        return f"vector.transpose {value}, {order} : {vector(old)} to {vector(turned.shape)}", turned

    def shape_cast(self):
        old = self.shape(2)
        new, (value, numbers) = self.random.sample(old, len(old)), self.operand(old)
        negated = self.emit(f"arith.negf {value} : {vector(old)}")
        reshaped = self.emit(f"vector.shape_cast {negated} : {vector(old)} to {vector(new)}")
        return f"arith.negf {reshaped} : {vector(new)}", numbers.reshape(new)

    def slices(self):
        whole = self.shape()
        sizes = [self.random.randint(1, size) for size in whole]
        first, second = ([self.random.randint(0, a - b) for a, b in zip(whole, sizes, strict=True)] for _ in range(2))
        strides, types = f"strides = {[1] * len(whole)}", (vector(whole), vector(sizes))
        (source, numbers), (dest, expected) = self.operand(whole), self.operand(whole)
        piece = self.emit(
            f"vector.extract_strided_slice {source} {{offsets = {first}, sizes = {sizes}, {strides}}}"
            f" : {types[0]} to {types[1]}"
        )
        taken, put = (tuple(map(slice, starts, np.add(starts, sizes))) for starts in (first, second))
        expected[put] = numbers[taken]
        rest = f"{{offsets = {second}, {strides}}} : {types[1]} into {types[0]}"
        return f"vector.insert_strided_slice {piece}, {dest} {rest}", expected

    def gather(self):
        shape = self.shape()
        (mask, lanes), (other, numbers) = self.mask(shape), self.operand(shape)
        places = np.reshape([self.random.randrange(64) for _ in range(lanes.size)], shape)
        indices = self.emit(f"arith.constant dense<{places.tolist()}> : {vector(shape, 'i32')}")
        types = f"memref<?xf32>, {vector(shape, 'i32')}, {vector(shape, 'i1')}, {vector(shape)} into {vector(shape)}"
        text = f"vector.gather %data[%zero][{indices}], {mask}, {other} : {types}"
        return text, np.where(lanes, DATA[places], numbers)

    def multi_reduction(self):
        shape, kind = self.shape(), self.random.choice(list(COMBINERS))
        reduced = self.random.sample(range(len(shape)), self.random.randint(0, len(shape)))
        kept = [dim for dim in range(len(shape)) if dim not in reduced]
        (source, numbers), (acc, total) = self.operand(shape), self.operand(picked(shape, kept))
        types = f"{vector(shape)} to {vector_or_scalar(total.shape)}"
        text = f"vector.multi_reduction <{kind}>, {source}, {acc} {reduced} : {types}"
        text, lanes = self.perhaps_masked(text, shape, total.shape)
        for at in np.argwhere(lanes):
            total[picked(at, kept)] = COMBINERS[kind](total[picked(at, kept)], numbers[tuple(at)])
        return text, total

    def scan(self):
        shape, is_inclusive = self.shape(2), self.random.random() < 0.5
        dim = self.random.randrange(len(shape))
        (source, numbers), (start, first) = self.operand(shape), self.operand(shape[:dim] + shape[dim + 1 :])
        if not is_inclusive:
            numbers = np.delete(np.insert(numbers, 0, first, dim), -1, dim)
        rest = f"{{inclusive = {str(is_inclusive).lower()}, reduction_dim = {dim}}}"
        self.lines.append(
            f"%sums:2 = vector.scan <add>, {source}, {start} {rest} : {vector(shape)}, {vector(first.shape)}"
        )
        return f"arith.negf %sums#0 : {vector(shape)}", -numbers.cumsum(dim)

    def contract(self):
        roles = ["k", *self.random.choice(["", "m", "mn", "mn", "mnb", "mnk", "b", "k"])]
        self.random.shuffle(roles)
        extents, count = [self.random.randint(1, 4) for _ in roles], len(roles)
        loops = [[dim for dim, role in enumerate(roles) if role in used] for used in ("bmk", "bnk", "bmn")]
        loops = [self.random.sample(each, len(each)) for each in loops]
        (lhs, left), (rhs, right), (acc, total) = (self.operand(picked(extents, each)) for each in loops)
        kind, element = self.random.choice(["add", "add", "add", "maximumf"]), self.random.choice(["f32"] * 3 + ["f16"])
        types = [vector(each.shape, element) for each in (left, right)]
        if element == "f16":
            lhs = self.emit(f"arith.truncf {lhs} : {vector(left.shape)} to {types[0]}")
            rhs = self.emit(f"arith.truncf {rhs} : {vector(right.shape)} to {types[1]}")
        maps = ", ".join(affine_map(count, each) for each in loops)
        iterators = ", ".join('"reduction"' if role == "k" else '"parallel"' for role in roles)
        text = (
            f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>}}"
            f" {lhs}, {rhs}, {acc} : {', '.join(types)} into {vector_or_scalar(total.shape)}"
        )
        text, lanes = self.perhaps_masked(text, extents, total.shape)
        for at in np.argwhere(lanes):
            product = left[picked(at, loops[0])] * right[picked(at, loops[1])]
            total[picked(at, loops[2])] = COMBINERS[kind](total[picked(at, loops[2])], product)
        return text, total


UNROLL = "vector-unroll{tile=2,2}"
TO_SCF = [f"convert-vector-to-scf{{{options}}}" for options in ("", "full-unroll", "target-rank=0")]
TO_LLVM = [
    "convert-vector-to-llvm",
    "convert-vector-to-llvm{vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d}",
]
PIPELINES = {
    **{kind: [*TO_SCF, "convert-vector-to-scf,convert-vector-to-llvm", UNROLL] for kind in ("read", "write")},
    **{kind: [*TO_LLVM, UNROLL] for kind in ("broadcast", "transpose", "contract")},
    **{kind: ["convert-vector-to-llvm", UNROLL] for kind in ("shape_cast", "slices", "gather")},
    "multi_reduction": [
        "func.func(lower-vector-multi-reduction)",
        "func.func(lower-vector-multi-reduction{lowering-strategy=inner-reduction})",
        UNROLL,
    ],
    "scan": [],
}


@pytest.mark.parametrize("kind", PIPELINES)
def test_results_are_numpys(kind):
    cases = [Case(seed, kind) for seed in range(int(os.environ.get("PYOPT_VECTOR_CASES", "10")))]
    text = "\n".join(case.function(f"f{number}") for number, case in enumerate(cases))
    for pipeline in ["builtin.module()", *PIPELINES[kind]]:
        compiled = pyopt.compile(pyopt.run_pipeline(pyopt.parse(text), pipeline), opt_level=0)
        for number, case in enumerate(cases):
            base, out = fresh_base(), np.zeros(case.expected.size, np.float32)
            getattr(compiled, f"f{number}")(DATA, base, out, 0, PADDING)
            wanted = case.base.tolist(), case.expected.ravel().tolist()
            assert (base.tolist(), out.tolist()) == wanted, f"{pipeline}\n{case.function('f')}"
