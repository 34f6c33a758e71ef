"""Random chains of the ops that only move a vector's elements give NumPy's result after `--canonicalize`."""

import random

import numpy as np
import pytest

import pyopt


def type_of(array):
    return f"vector<{''.join(f'{size}x' for size in array.shape)}i32>" if array.ndim else "i32"


class Chain:
    """Each value is its name and its elements. A step takes the last value, and gives an op's text and result."""

    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), []
        self.values = [(f"%x{number}", np.array(number + 1)) for number in range(3)]
        self.made([2, 3])
        for _ in range(self.random.randint(2, 6)):
            steps = [self.extract, self.insert, self.transpose, self.cast, self.slice, self.put_slice, self.shuffle]
            name, array = self.values[-1]
            self.add(*self.random.choice([*steps, self.broadcast] if array.ndim else [self.broadcast])(name, array))

    def add(self, text, array):
        self.values.append((f"%v{len(self.values)}", array))
        self.lines.append(f"{self.values[-1][0]} = {text}")
        return self.values[-1]

    def made(self, shape):
        """A value of that shape: an earlier one, a constant, a splat, a list of scalars, or one that nothing folds."""
        earlier = [value for value in self.values if value[1].shape == tuple(shape)]
        if earlier and (not shape or self.random.random() < 0.4):
            return self.random.choice(earlier)
        array = np.array(self.random.choices([1, 2, 3], k=int(np.prod(shape)))).reshape(shape)
        type, way = type_of(array), self.random.randrange(4)
        if way == 0:
            return self.add(f"arith.constant dense<{array.tolist()}> : {type}", array)
        if way == 1:
            return self.add(f"vector.broadcast %x1 : i32 to {type}", np.full(shape, 2))
        name, _ = self.add(f"vector.from_elements {', '.join(f'%x{each - 1}' for each in array.flat)} : {type}", array)
        return (name, array) if way == 2 else self.add(f"arith.muli {name}, {name} : {type}", array * array)

    def position_in(self, array):
        return [self.random.randrange(size) for size in array.shape[: self.random.randint(1, array.ndim)]]

    def extract(self, name, array):
        part = array[tuple(position := self.position_in(array))]
        return f"vector.extract {name}{position} : {type_of(part)} from {type_of(array)}", part

    def insert(self, name, array):
        position, result = self.position_in(array), array.copy()
        part, result[tuple(position)] = value = self.made(array.shape[len(position) :])
        return f"vector.insert {part}, {name}{position} : {type_of(value[1])} into {type_of(array)}", result

    def broadcast(self, name, array):
        leading = self.random.choices([1, 2], k=self.random.randint(not array.ndim, array.ndim < 3))
        result = np.broadcast_to(
            array, leading + [self.random.choice([1, 2]) if size == 1 else size for size in array.shape]
        )
        return f"vector.broadcast {name} : {type_of(array)} to {type_of(result)}", result

    def transpose(self, name, array):
        result = array.transpose(order := self.random.sample(range(array.ndim), array.ndim))
        return f"vector.transpose {name}, {order} : {type_of(array)} to {type_of(result)}", result

    def cast(self, name, array):
        rows = self.random.choice([each for each in range(1, array.size + 1) if array.size % each == 0])
        result = array.reshape(self.random.choice([[-1], [rows, -1], [1, rows, -1], [rows, 1, -1]]))
        return f"vector.shape_cast {name} : {type_of(array)} to {type_of(result)}", result

    def window(self, shape):
        offsets = [self.random.randrange(size) * self.random.randint(0, 1) for size in shape]
        sizes = [self.random.choice([1, size - offset]) for size, offset in zip(shape, offsets, strict=True)]
        return offsets, sizes, tuple(map(slice, offsets, np.add(offsets, sizes)))

    def slice(self, name, array):
        offsets, sizes, window = self.window(array.shape[: self.random.randint(1, array.ndim)])
        place = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        return f"vector.extract_strided_slice {name} {place} : {type_of(array)} to {type_of(array[window])}", array[
            window
        ]

    def put_slice(self, name, array):
        (offsets, sizes, window), result = self.window(array.shape), array.copy()
        part, result[window] = value = self.made(sizes[1:] if sizes[0] == 1 and sizes[1:] else sizes)
        place = f"{{offsets = {offsets}, strides = {[1] * value[1].ndim}}}"
        return f"vector.insert_strided_slice {part}, {name} {place} : {type_of(value[1])} into {type_of(array)}", result

    def shuffle(self, name, array):
        other, elements = self.made(array.shape)
        rows = self.random.choices(range(2 * len(array)), k=self.random.randint(1, 4))
        return f"vector.shuffle {name}, {other} {rows} : {type_of(array)}, {type_of(array)}", np.concatenate(
            [array, elements]
        )[rows]

    def function(self, title):
        """It stores its last value in a row."""
        name, array = self.values[-1]
        row = f"vector<{array.size}xi32>"
        return f"""func.func @{title}(%x0: i32, %x1: i32, %x2: i32, %out: memref<?xi32>) {{
          {" ".join(self.lines)}
          %row = vector.{"shape_cast" if array.ndim else "broadcast"} {name} : {type_of(array)} to {row}
          %c0 = arith.constant 0 : index
          vector.store %row, %out[%c0] : memref<?xi32>, {row}
          return
        }}"""


@pytest.mark.parametrize("batch", range(4))
def test_chains(batch):
    chains = {f"f{seed}": Chain(seed) for seed in range(batch * 100, batch * 100 + 100)}
    module = pyopt.parse("\n".join(chain.function(title) for title, chain in chains.items()))
    before = str(module).count("vector.")
    assert str(pyopt.run_pipeline(module, "canonicalize")).count("vector.") < before * 0.7
    compiled = pyopt.compile(module, opt_level=0)
    for title, chain in chains.items():
        expected = chain.values[-1][1]
        compiled[title](1, 2, 3, found := np.zeros(expected.size, np.int32))
        assert found.tolist() == expected.flatten().tolist(), chain.function(title)
