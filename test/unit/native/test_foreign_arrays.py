"""Arrays of other libraries are passed without a copy, and what has been checked once is not taken on trust later."""

import array
import ctypes
import sys

import ml_dtypes
import numpy as np
import pytest

import pyopt


def doubler(type):
    return pyopt.compile(f"""func.func @f(%x: {type}) {{
      linalg.add ins(%x, %x : {type}, {type}) outs(%x : {type})
      return
    }}""").f


class Foreign:
    """It has DLPack and nothing else. Its 16-bit integers are the bits of bfloat16."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        if self.array.dtype == np.uint16:
            get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            address = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
            ctypes.c_uint8.from_address(address + 52).value = 4
        return capsule


def test_dlpack_with_strides():
    numbers = np.arange(6, dtype=np.float32)
    doubler("memref<?xf32, strided<[?]>>")(Foreign(numbers[::2]))
    assert list(numbers) == [0, 1, 4, 3, 8, 5]


@pytest.mark.parametrize(
    "make", [lambda: array.array("b", [1, 2]), lambda: (ctypes.c_int8 * 2)(1, 2), lambda: bytearray([1, 2])]
)
def test_the_buffer_protocol(make):
    doubler("memref<2xi8>")(numbers := make())
    assert list(numbers) == [2, 4]


def test_bfloat16_in_both_forms():
    double, numbers = doubler("memref<2xbf16>"), np.array([1.5, -3], ml_dtypes.bfloat16)
    double(numbers)
    double(Foreign(numbers.view(np.uint16)))
    assert list(numbers) == [6, -12]
    with pytest.raises(TypeError, match="expected dtype bfloat16, got uint16"):
        double(numbers.view(np.uint16))
    with pytest.raises(TypeError, match="expected dtype int16, got bfloat16"):
        doubler("memref<2xi16>")(Foreign(numbers.view(np.uint16)))


SQUARE = "func.func @f(%x: {0}) -> {0} {{ %0 = arith.mulf %x, %x : {0}  return %0 : {0} }}"


@pytest.mark.parametrize(("element", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f16", np.float16)])
def test_half_results(element, dtype):
    numbers = np.linspace(-9, 9, 1000).astype(dtype)
    squares = pyopt.compile(SQUARE.format(f"tensor<?x{element}>")).f(numbers)
    assert squares.dtype == dtype and (squares == numbers * numbers).all()


def test_a_bfloat16_result_names_what_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(ImportError, match="pip install ml_dtypes"):
        pyopt.compile(SQUARE.format("tensor<2xbf16>")).f(Foreign(np.zeros(2, np.uint16)))


def test_an_array_that_changes_is_checked_again():
    double, numbers = doubler("memref<4xi8>"), np.ones(4, np.int8)
    double(numbers)
    numbers.flags.writeable = False
    for wrong, reason in (numbers, "read-only"), (b"1234", "read-only"), (np.ones(8, np.int8)[::2], "strides"):
        with pytest.raises(ValueError, match=reason):
            double(wrong)
    with pytest.raises(TypeError, match="with DLPack or the buffer protocol, got list"):
        double([1, 2, 3, 4])


def test_memory_on_another_device_is_refused():
    class Remote(Foreign):
        def __dlpack__(self, **options):
            raise BufferError("it is on a GPU")

    with pytest.raises(ValueError, match=r"argument 0 of f .*: it is on a GPU"):
        doubler("memref<4xi8>")(Remote(np.ones(4, np.int8)))


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (5, 3), (1000, 3)])
def test_later_calls_are_like_the_first(shape):
    """They take a shortcut through native code."""
    compiled = pyopt.compile("""
    func.func @scale(%x: tensor<?x3xf32>, %by: f32, %n: i32) -> tensor<?x3xf32> {
      %one = arith.divsi %n, %n : i32
      %0 = linalg.map ins(%x : tensor<?x3xf32>) outs(%x : tensor<?x3xf32>) (%each: f32, %old: f32) {
        %sign = arith.sitofp %one : i32 to f32
        %factor = arith.mulf %by, %sign : f32
        %product = arith.mulf %each, %factor : f32
        linalg.yield %product : f32
      }
      return %0 : tensor<?x3xf32>
    }
    func.func @same(%x: memref<?x3xf32>) -> memref<?x3xf32> { return %x : memref<?x3xf32> }""")
    x = np.random.default_rng(0).random(shape, np.float32)
    references = sys.getrefcount(x)
    for n in (1, -(1 << 31), (1 << 32) - 1, True):
        assert np.array_equal(compiled.scale(x, 0.1, n), x * np.float32(0.1))
        assert np.array_equal(compiled.scale(x[::-1], 2, n), 2 * x[::-1])
        assert np.array_equal(compiled.same(x.copy()), x)
    assert sys.getrefcount(x) == references
    for arguments, kind in [
        ((x, 1.0, 0), pyopt.RunError),
        ((x, 1.0, 1 << 32), ValueError),
        ((x, 1.0, 1 << 70), ValueError),
        ((x, 1.0, 1.0), TypeError),
        ((x.ravel(), 1.0, 1), ValueError),
        ((x[:, :2].copy(), 1.0, 1), ValueError),
        ((x.view(np.int32), 1.0, 1), TypeError),
        ((x.astype(">f4"), 1.0, 1), TypeError),
    ]:
        with pytest.raises(kind):
            compiled.scale(*arguments)
