"""The examples on tensors, and the ops that are decomposed before bufferization, against NumPy."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pyopt

EXAMPLES = Path(__file__).parents[3] / "examples"
RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def example(name, threads=1):
    return pyopt.compile((EXAMPLES / name).read_text(), threads=threads)


@pytest.mark.parametrize("threads", [1, 2])
def test_perceptron(threads):
    x, w1, b1, w2, b2 = arguments = normal(300, 64), normal(64, 128) / 8, normal(128), normal(128, 10) / 8, normal(10)
    originals = [array.copy() for array in arguments]
    powers = np.exp(np.maximum(x @ w1 + b1, 0) @ w2 + b2)
    chances = example("perceptron.mlir", threads).predict(*arguments)
    np.testing.assert_allclose(chances, powers / powers.sum(1, keepdims=True), rtol=1e-3)
    assert all(map(np.array_equal, arguments, originals))


def test_convolution():
    image, filters = normal(1, 8, 8, 3), normal(3, 3, 3, 2)
    windows = sliding_window_view(np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 3), (1, 2))
    active = np.maximum(np.einsum("nhwcyx,yxcf->nhwf", windows, filters), 0)
    expected = active.reshape(1, 4, 2, 4, 2, 2).max((2, 4))
    np.testing.assert_allclose(example("convolution.mlir").layer(image, filters), expected, atol=1e-5)


def growth_in_kilobytes(name):
    if name == "perceptron.mlir":
        function, arguments = (
            example(name).predict,
            (normal(32, 8), normal(8, 32), normal(32), normal(32, 16), normal(16)),
        )
    else:
        function, arguments = example(name).layer, (normal(1, 8, 8, 3), normal(3, 3, 3, 2))
    peaks = []
    for count in (1000, 10_000):
        for _ in range(count):
            function(*arguments)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks[1] - peaks[0]


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss is Linux's")
@pytest.mark.parametrize("name", ["perceptron.mlir", "convolution.mlir"])
def test_repeated_calls_leave_memory_flat(name):
    # In a process of its own, where the peaks of other tests cannot hide it.
    measured = subprocess.run([sys.executable, __file__, name], capture_output=True, check=True)
    assert int(measured.stdout) < 1000


def test_pack_pads_and_permutes_and_unpack_undoes_it():
    tiling = "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%tile, 2]"
    module = pyopt.compile(f"""
        func.func @both(%x: tensor<?x?xf32>, %into: tensor<?x?x?x2xf32>, %tile: index)
            -> (tensor<?x?x?x2xf32>, tensor<?x?xf32>) {{
          %pad = arith.constant -1.0 : f32
          %packed = linalg.pack %x padding_value(%pad : f32) {tiling} into %into
              : tensor<?x?xf32> -> tensor<?x?x?x2xf32>
          %back = linalg.unpack %packed {tiling} into %x : tensor<?x?x?x2xf32> -> tensor<?x?xf32>
          return %packed, %back : tensor<?x?x?x2xf32>, tensor<?x?xf32>
        }}""")
    x = normal(5, 7)
    packed, back = module.both(x, normal(3, 3, 3, 2), 3)
    padded = np.pad(x, [(0, 1), (0, 2)], constant_values=-1)
    np.testing.assert_array_equal(packed, padded.reshape(3, 2, 3, 3).transpose(2, 0, 3, 1))
    np.testing.assert_array_equal(back, x)


def test_gather_scatter_and_bitcast():
    module = pyopt.compile("""
        func.func @all(%x: tensor<3x4xf32>, %y: tensor<3x4xf32>, %at: tensor<2x1xi32>)
            -> (tensor<2x3xf32>, tensor<3x4xf32>, tensor<3x4xi32>) {
          %columns = tensor.gather %x[%at] gather_dims([1]) : (tensor<3x4xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
          %mixed = tensor.scatter %columns into %y[%at] scatter_dims([1]) unique
              : (tensor<2x3xf32>, tensor<3x4xf32>, tensor<2x1xi32>) -> tensor<3x4xf32>
          %bits = tensor.bitcast %x : tensor<3x4xf32> to tensor<3x4xi32>
          return %columns, %mixed, %bits : tensor<2x3xf32>, tensor<3x4xf32>, tensor<3x4xi32>
        }""")
    x, y = normal(3, 4), normal(3, 4)
    columns, mixed, bits = module.all(x, y, np.array([[3], [1]], np.int32))
    np.testing.assert_array_equal(columns, x[:, [3, 1]].T)
    np.testing.assert_array_equal(mixed, np.where([0, 1, 0, 1], x, y))
    np.testing.assert_array_equal(bits, x.view(np.int32))


if __name__ == "__main__":
    print(growth_in_kilobytes(sys.argv[1]))
