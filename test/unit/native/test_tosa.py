"""TOSA, quant and ml_program run with no flags, and give the results of `random_tosa/reference.py` or of NumPy."""

from pathlib import Path

import numpy as np
import pytest
from random_tosa import layers
from random_tosa.checks import check, differences
from random_tosa.graph import Graph

import pyopt

RNG = np.random.default_rng(0)


def compiled(arguments, body, *results):
    """`body` leaves its results in `%r`."""
    types, names = ", ".join(results), ", ".join(f"%r#{number}" for number in range(len(results)))
    return pyopt.compile(f"func.func @f({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}").f


@pytest.mark.parametrize("seed", range(12))
def test_random_graph(seed):
    assert check(layers.generate(seed), seed) == []


def int8_network():
    """A small MobileNet, with a zero point for each tensor and a scale for each channel."""
    g, zero = Graph(0), -7

    def requantized(sums, new_zero):
        channels, shift = sums.shape[-1], int(abs(sums.value).max()).bit_length() + 23
        multipliers = g.numbers.integers(1 << 30, 1 << 31, channels)
        return layers.rescaled(g, sums, "i8", multipliers, np.full(channels, shift), (0, new_zero), rounds_twice=True)

    def zeros(*numbers):
        return [g.scalar(number, "i8") for number in numbers]

    x = g.argument(g.draw((2, 33, 33, 3), "i8"), "i8")
    for name, shape, pad, stride, new_zero in [
        ("conv2d", (16, 3, 3, 3), 1, 2, -20),
        ("depthwise_conv2d", (3, 3, 16, 1), 1, 1, 5),
        ("conv2d", (40, 1, 1, 16), 0, 1, -3),
    ]:
        window = {"pad": [pad] * 4, "stride": [stride] * 2, "dilation": [1, 1]}
        x, zero = requantized(layers.weighted(g, name, x, shape, zeros(zero, 0), **window), new_zero), new_zero
        x = g.op("clamp", [x], np.clip(x.value, -100, 127), min_val="-100 : i8", max_val="127 : i8")
        g.results.append(x)
    x = layers.table(g, layers.max_pooled(g, x, kernel=[3, 3], pad=[1] * 4, stride=[2, 2]))
    x = layers.averaged(g, x, zeros(zero, 9), kernel=[3, 3], pad=[0, 0, 0, 0], stride=[3, 3])
    x = g.op("reshape", [x, g.sizes([1, 2, -1])], x.value.reshape(1, 2, -1))
    weights = g.constant(g.draw((1, x.shape[-1], 10), "i8"), "i8")
    scores = requantized(g.op("matmul", [x, weights, *zeros(9, 2)], (x.value - 9) @ (weights.value - 2), "i32"), 0)
    g.results += scores, g.op("argmax", [scores], scores.value.argmax(2), "i32", axis=2)
    return g


@pytest.mark.parametrize("settings", [{"opt_level": 0}, {"threads": 2, "fast_math": True}], ids=str)
def test_int8_network_is_exact(settings):
    network = int8_network()
    assert all(len(np.unique(node.value)) > 15 for node in network.results[:-1]), "it should not just saturate"
    assert differences(network, str(network), **settings) == []


def test_variable_lasts_as_long_as_its_module():
    text, x = (Path(__file__).parents[3] / "examples/counter.mlir").read_text(), np.int8([[[11, 12, 13]]])
    step = pyopt.compile(text).step
    totals = [step(x) for _ in range(3)]
    assert [total.ravel().tolist() for total in totals] == [[-8, 24], [-16, 48], [-24, 72]]
    assert pyopt.compile(text).step(x).ravel().tolist() == [-8, 24]


def test_globals_of_a_graph():
    exchange = pyopt.compile("""
      ml_program.global private mutable @last : i32
      ml_program.subgraph @exchange(%new: i32) -> i32 {
        %stored = ml_program.global_store_graph @last = %new ordering(%loaded -> !ml_program.token) : i32
        %old, %loaded = ml_program.global_load_graph @last ordering(() -> !ml_program.token) : i32
        ml_program.output %old : i32
      }""").exchange
    assert [exchange(number) for number in (4, 5, 6)] == [0, 4, 5]


def test_loop_with_a_branch():
    collatz_steps = compiled(
        "%start: tensor<i32>",
        """%one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
        %r:2 = tosa.while_loop (%n = %start, %length = %one) : (!i, !i) -> (!i, !i) {
          %goes_on = tosa.greater %n, %one : (!i, !i) -> tensor<i1>
          tosa.yield %goes_on : tensor<i1>
        } do {
        ^bb0(%n: !i, %length: !i):
          %low = tosa.bitwise_and %n, %one : (!i, !i) -> !i
          %is_odd = tosa.cast %low : (!i) -> tensor<i1>
          %next = tosa.cond_if %is_odd : tensor<i1> -> !i {
            %0 = tosa.add %n, %n : (!i, !i) -> !i
            %1 = tosa.add %n, %one : (!i, !i) -> !i
            %2 = tosa.add %0, %1 : (!i, !i) -> !i
            tosa.yield %2 : !i
          } else {
            %0 = tosa.logical_right_shift %n, %one : (!i, !i) -> !i
            tosa.yield %0 : !i
          }
          %longer = tosa.add %length, %one : (!i, !i) -> !i
          tosa.yield %next, %longer : !i, !i
        }""".replace("!i", "tensor<i32>"),
        *["tensor<i32>"] * 2,
    )
    assert collatz_steps(np.array(27, np.int32))[1] == 112


def test_infinities_survive_a_maximum():
    body = "%r = tosa.reduce_max %x {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x1xf32>"
    x = np.float32([[-np.inf, -np.inf], [1, np.inf]])
    assert compiled("%x: tensor<2x2xf32>", body, "tensor<2x1xf32>")(x).ravel().tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize("inverse", [False, True])
def test_fourier(inverse):
    type, half = "tensor<2x4x8xf32>", "tensor<2x4x5xf32>"
    arguments, (x, y) = f"%x: {type}, %y: {type}", RNG.standard_normal((2, 2, 4, 8), np.float32)
    body = f"%r:2 = tosa.fft2d %x, %y {{inverse = {str(inverse).lower()}}} : ({type}, {type}) -> ({type}, {type})"
    real, imaginary = compiled(arguments, body, type, type)(x, y)
    expected = np.fft.ifft2(x + 1j * y, norm="forward") if inverse else np.fft.fft2(x + 1j * y)
    np.testing.assert_allclose(real + 1j * imaginary, expected, atol=1e-4)
    real, imaginary = compiled(arguments, f"%r:2 = tosa.rfft2d %x : ({type}) -> ({half}, {half})", half, half)(x, y)
    np.testing.assert_allclose(real + 1j * imaginary, np.fft.rfft2(x), atol=1e-4)


@pytest.mark.parametrize(
    ("parameters", "scales", "zero_points", "limits"),
    [
        ("i8:f32, 0.25:-3", 0.25, -3, (-128, 127)),
        ("u8<10:200>:f32:1, {0.5:100, 0.125:30}", [0.5, 0.125], [100, 30], (10, 200)),
        ("i4:f32:{0:200}, {{2.0:1}, {8.0}}", np.repeat([[2], [8]], 200, 0), np.repeat([[1], [0]], 200, 0), (-8, 7)),
    ],
)
def test_quantization_rounds_and_saturates(parameters, scales, zero_points, limits):
    real, stored = "tensor<400x2xf32>", f"tensor<400x2x!quant.uniform<{parameters}>>"
    body = f"%q = quant.qcast %x : {real} to {stored}\n%r = quant.dcast %q : {stored} to {real}"
    x = RNG.integers(-800, 800, (400, 2)).astype(np.float32) / 16
    expected = (np.clip(np.rint(x / scales) + zero_points, *limits) - zero_points) * scales
    assert np.array_equal(compiled(f"%x: {real}", body, real)(x), expected)


def test_shapes_are_computed_while_compiling():
    body = """%rows = tosa.dim %x {axis = 0 : i32} : (tensor<5x6xi32>) -> !size
      %columns = tosa.dim %x {axis = 1 : i32} : (tensor<5x6xi32>) -> !size
      %bits = tosa.log2_ceil_shape %rows : (!size) -> !size
      %all = tosa.mul_shape %rows, %columns : (!size, !size) -> !size
      %rest = tosa.div_floor_shape %all, %bits : (!size, !size) -> !size
      %shape = tosa.concat_shape %bits, %rest : (!size, !size) -> !tosa.shape<2>
      %r = tosa.reshape %x, %shape : (tensor<5x6xi32>, !tosa.shape<2>) -> tensor<?x?xi32>"""
    x = np.arange(30, dtype=np.int32)
    reshape = compiled("%x: tensor<5x6xi32>", body.replace("!size", "!tosa.shape<1>"), "tensor<?x?xi32>")
    assert np.array_equal(reshape(x.reshape(5, 6)), x.reshape(3, 10))
