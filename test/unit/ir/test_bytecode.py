"""Bytecode through the Python API: damaged files, and the memory that weights take."""

import tracemalloc
from pathlib import Path

import pytest

import pyopt
from pyopt.bytecode.streams import Input, Output
from pyopt.bytecode.writer import write_bytecode
from pyopt.ir.attributes import UNIT, ArrayAttr
from pyopt.ir.elements import DenseResourceAttr, Resource
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I8

EVERYTHING = (Path(__file__).parents[2] / "bytecode/Inputs/everything.mlir").read_bytes()


def holding(attribute):
    return write_bytecode(pyopt.Module().op.with_attributes({"demo.value": attribute}))


def test_parse_takes_text_or_bytecode_as_bytes():
    module = pyopt.parse(EVERYTHING, allow_unregistered=True)
    assert str(pyopt.parse(write_bytecode(module.op), allow_unregistered=True)) == str(module)


def test_compile_takes_bytecode():
    module = pyopt.parse("func.func @same(%x: i32) -> i32 { return %x : i32 }")
    assert pyopt.compile(write_bytecode(module.op), opt_level=0).same(7) == 7


@pytest.mark.parametrize("bits", range(65))
def test_numbers_at_each_length(bits):
    out = Output()
    out.number((1 << bits) - 1)
    out.signed(-(1 << bits >> 1))
    input = Input(out.joined(), 0, len(out))
    assert (input.number(), input.signed(), input.remaining) == ((1 << bits) - 1, -(1 << bits >> 1), 0)


def test_every_truncation_is_an_error():
    data = write_bytecode(pyopt.parse(EVERYTHING, allow_unregistered=True).op)
    for length in range(4, len(data), 7):
        with pytest.raises(pyopt.CompileError):
            pyopt.parse(data[:length], allow_unregistered=True)


def test_a_count_beyond_the_file_is_an_error():
    sections = b"\x00\x13\x00" + b"\xff" * 8 + b"\x01\x01\x02\x01\x03\x01\x04\x01"
    with pytest.raises(pyopt.CompileError, match="claims 18446744073709551615 items where only 0 bytes remain"):
        pyopt.parse(b"ML\xefR\x0dme\0" + sections)


@pytest.mark.parametrize(("copies", "depth", "problem"), [(2, 60, "the limit"), (1, 5000, "nesting is too deep")])
def test_a_small_file_cannot_stand_for_a_huge_attribute(copies, depth, problem):
    attribute = UNIT
    for _ in range(depth):
        attribute = ArrayAttr((attribute,) * copies)
    with pytest.raises(pyopt.CompileError, match=problem):
        pyopt.parse(holding(attribute))


def test_weights_are_copied_once_each_way():
    size, weights = 1 << 22, Resource("weights")
    weights.data = bytes(size)
    pyopt.parse(holding(UNIT))
    tracemalloc.start()
    try:
        data = holding(DenseResourceAttr(TensorType((size,), I8), weights))
        written = tracemalloc.get_traced_memory()[1]
        pyopt.parse(data)
        read = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert written < 1.2 * size
    assert read < 2.2 * size
