"""Sizes, alignments and offsets."""

import pytest

from pyopt.dialects.dlti import DataLayout
from pyopt.ir.locations import Source
from pyopt.syntax.parser import Parser

WIDE_INTEGERS = "i8 = dense<8> : vector<2xi64>, i64 = dense<64> : vector<2xi64>"


def laid_out(type, entries=""):
    text = f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{entries}>, test.type = {type}}} {{}}"
    module = Parser(Source(text, "layout")).read_file()
    return module.attributes["test.type"].value, DataLayout.at(module)


@pytest.mark.parametrize(
    ("type", "entries", "size", "alignment"),
    [
        ("i1", "", 1, 1),
        ("i64", "", 8, 4),
        ("i24", WIDE_INTEGERS, 3, 8),
        ("i128", WIDE_INTEGERS, 16, 8),
        ("index", "index = 16", 2, 2),
        ("vector<3xf32>", "", 16, 16),
        ("complex<f32>", "", 8, 4),
        ("!llvm.ptr<5>", "!llvm.ptr = dense<32> : vector<3xi64>", 4, 4),
        ("!llvm.array<3 x i24>", "", 12, 4),
        ("!llvm.struct<(i8, i64, i8)>", WIDE_INTEGERS, 24, 8),
        ("!llvm.struct<packed (i8, i64)>", WIDE_INTEGERS, 9, 1),
    ],
)
def test_size_and_alignment(type, entries, size, alignment):
    type, layout = laid_out(type, entries)
    assert (layout.of(type).size, layout.of(type).alignment) == (size, alignment)


def test_fields_start_at_their_alignment():
    struct, layout = laid_out("!llvm.struct<(i8, i16, i8, f64)>")
    assert [struct.offset_of(index, layout) for index in range(4)] == [0, 2, 4, 8]


@pytest.mark.parametrize(
    "type", ["vector<[4]xf32>", '!llvm.struct<"hidden", opaque>', '!llvm.struct<"endless", (struct<"endless">)>']
)
def test_some_types_have_no_size(type):
    type, layout = laid_out(type)
    assert layout.find(type) is None
