"""The public Python API."""

import gc

import numpy as np
import pytest

import pyopt

KERNELS = """
func.func @scale(%a: memref<?x3xf32>, %factor: f32) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%a : memref<?x3xf32>) {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %factor : f32
    linalg.yield %new : f32
  }
  return
}
func.func @at(%a: memref<?x?xi64, strided<[?, ?], offset: ?>>, %i: index, %j: index) -> i64 {
  %value = memref.load %a[%i, %j] : memref<?x?xi64, strided<[?, ?], offset: ?>>
  return %value : i64
}
func.func @same(%a: memref<*xf64>) -> (index, memref<*xf64>) {
  %rank = memref.rank %a : memref<*xf64>
  return %rank, %a : index, memref<*xf64>
}
func.func @filled(%n: index, %value: i16) -> memref<?xi16> {
  %a = memref.alloc(%n) {alignment = 64} : memref<?xi16>
  linalg.fill ins(%value : i16) outs(%a : memref<?xi16>)
  return %a : memref<?xi16>
}
func.func @scalars(%flag: i1, %x: f16, %n: i8) -> (i1, f16, i8) {
  %true = arith.constant true
  %not = arith.xori %flag, %true : i1
  %twice = arith.addf %x, %x : f16
  %sum = arith.addi %n, %n : i8
  return %not, %twice, %sum : i1, f16, i8
}
func.func @takes_vector(%v: vector<4xf32>) {
  return
}
func.func private @hidden() {
  return
}
"""


@pytest.fixture(scope="module")
def kernels():
    return pyopt.compile(KERNELS)


def test_parse_transform_print():
    module = pyopt.parse("func.func @f(%x: i32) -> i32 { %0 = arith.subi %x, %x : i32  return %0 : i32 }")
    assert "arith.subi" in str(module)
    assert pyopt.run_pipeline(module, "builtin.module(func.func(canonicalize))") is module
    assert "arith.constant 0" in str(module)
    assert pyopt.compile(module).f(5) == 0
    assert "func.func" in str(module)


def test_errors_are_located():
    with pytest.raises(pyopt.CompileError, match="<string>:2:3: error: custom op 'nonsense' is unknown"):
        pyopt.parse("\n  nonsense")


def test_a_failed_pipeline_changes_nothing():
    module = pyopt.parse("func.func @f(%t: tensor<2xf32>) { %0 = arith.constant 1 : i32  return }")
    before = str(module)
    with pytest.raises(pyopt.CompileError):
        pyopt.run_pipeline(module, "canonicalize,convert-std-to-llvm")
    assert str(module) == before


def test_arrays_are_changed_in_place(kernels):
    array = np.ones((2, 3), np.float32)
    assert kernels.scale(array, 2.5) is None
    assert (array == 2.5).all()


def test_strided_views(kernels):
    view = np.arange(48).reshape(6, 8).T[1::2, ::-1]
    assert kernels.at(view, 2, 1) == view[2, 1]


def test_unranked_result_shares_memory(kernels):
    array = np.arange(24.0).reshape(2, 3, 4)[:, 1:]
    rank, same = kernels.same(array)
    assert rank == 3
    assert np.shares_memory(same, array)
    assert (same == array).all()


def test_a_result_outlives_its_module():
    result = pyopt.compile(KERNELS, opt_level=0).filled(5, -7)
    gc.collect()
    assert result.dtype == np.int16
    assert result.tolist() == [-7] * 5


def test_scalars(kernels):
    assert kernels.scalars(True, 1.25, 100) == (False, 2.5, -56)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((np.ones((2, 3)), 1.0), TypeError, "expected dtype float32, got float64"),
        ((np.ones((2, 4), np.float32), 1.0), ValueError, r"shape is \(2, 4\)"),
        ((np.ones((3, 3), np.float32).T, 1.0), ValueError, r"strides are \(1, 3\)"),
        ((np.broadcast_to(np.float32(1), (2, 3)), 1.0), ValueError, "read-only"),
        (([[1.0] * 3], 1.0), TypeError, "expected a NumPy array"),
        ((np.ones((2, 3), np.float32),), TypeError, "takes 2 arguments"),
    ],
)
def test_wrong_arguments_raise(kernels, arguments, error, words):
    with pytest.raises(error, match=words):
        kernels.scale(*arguments)


def test_what_cannot_be_called_says_so(kernels):
    with pytest.raises(ValueError, match="300 does not fit in i8"):
        kernels.scalars(True, 1.0, 300)
    with pytest.raises(TypeError, match="no value for vector<4xf32>"):
        kernels.takes_vector(np.ones(4, np.float32))
    assert not hasattr(kernels, "hidden")


def test_a_function_may_have_the_name_of_the_library_routine_that_it_needs():
    compiled = pyopt.compile("""func.func @powf(%x: f32, %y: f32) -> f32 {
      %0 = math.powf %x, %y : f32
      %1 = arith.negf %0 : f32
      return %1 : f32
    }""")
    assert compiled.powf(2, 3) == -8


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_collector_is_left_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        with pytest.raises(pyopt.CompileError):
            pyopt.compile("nonsense")
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_parse_takes_the_bytes_of_a_file_as_it_was_saved(encoding):
    saved = 'module attributes {a.name = "é"} {\r\n}\r\n'.encode(encoding)
    assert str(pyopt.parse(saved)) == 'module attributes {a.name = "\\C3\\A9"} {\n}\n'


def test_parse_names_the_cause_for_damaged_text():
    with pytest.raises(pyopt.CompileError, match="damaged utf-16"):
        pyopt.parse("module {}".encode("utf-16")[:-1])
