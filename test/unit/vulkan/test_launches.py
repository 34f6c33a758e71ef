"""Launches, and whole programs on tensors, give NumPy's results or name the limit that they exceed."""

import numpy as np
import pytest

import pyopt
from pyopt.backend.vulkan import jobs
from pyopt.transforms import growth

pytestmark = pytest.mark.usefixtures("device")
random = np.random.default_rng(0)


def on_device(text):
    return pyopt.compile(text, opt_level=0, target="vulkan").f


def launch_of(body, memory=""):
    return f"""func.func @f(%blocks: index, %threads: index, %depth: index, %out: memref<?xi32>) {{
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %depth, %sz = %c1) {memory} {{
        %own = arith.index_cast %tx : index to i32
        {body}
        memref.store %result, %out[%tx] : memref<?xi32>
        gpu.terminator
      }}
      return
    }}"""


def whole_numbers(*shape):
    return random.integers(-8, 9, shape).astype(np.float32)


@pytest.mark.parametrize("target", ["cpu", "vulkan"])
def test_a_block_of_any_size_reduces(target):
    text = launch_of("%result = gpu.all_reduce add %own uniform {} : (i32) -> i32")
    function = pyopt.compile(text, opt_level=0, target=target).f
    for threads, depth in (1, 1), (37, 3):
        function(1, threads, depth, out := np.zeros(threads, np.int32))
        assert (out == depth * sum(range(threads))).all()


def test_a_refusal_names_the_limit(device):
    function, out, limits = (
        on_device(launch_of("%result = arith.addi %own, %own : i32")),
        np.zeros(1, np.int32),
        device.limits,
    )
    with pytest.raises(pyopt.RunError, match="maxComputeWorkGroupCount"):
        function(limits.grid[0] + 1, 1, 1, out)
    with pytest.raises(pyopt.RunError, match="maxComputeWorkGroupInvocations"):
        function(1, limits.workgroup_size[0], 2, out)
    with pytest.raises(pyopt.RunError, match="maxComputeWorkGroupInvocations"):
        function(1, 1 << 32, 1, out)
    tile = f"memref<{limits.workgroup_bytes}xi32, 3>"
    function = on_device(launch_of(f"%result = memref.load %tile[%tx] : {tile}", f"workgroup(%tile: {tile})"))
    with pytest.raises(pyopt.RunError, match="maxComputeSharedMemorySize"):
        function(1, 1, 1, out)


def test_private_memory_is_limited():
    own = "memref<100000xi32>"
    body = f"memref.store %own, %mine[%tx] : {own}  %result = memref.load %mine[%bx] : {own}"
    with pytest.raises(pyopt.RunError, match="400000 bytes of private memory"):
        on_device(launch_of(body, f"private(%mine: {own})"))(1, 1, 1, np.zeros(1, np.int32))


def test_the_calls_of_a_kernel_cannot_double_for_ever(monkeypatch):
    monkeypatch.setattr(growth, "BASE_ALLOWANCE", 100)
    callees = "func.func private @f0() { gpu.barrier  return }" + "".join(
        f"func.func private @f{n + 1}() {{ call @f{n}() : () -> ()  call @f{n}() : () -> ()  return }}"
        for n in range(40)
    )
    with pytest.raises(pyopt.CompileError, match="inlining would copy too many ops"):
        pyopt.compile(callees + launch_of("func.call @f40() : () -> ()  %result = arith.addi %own, %own : i32"))


def test_a_cluster_wider_than_its_block_takes_no_longer():
    text = launch_of("%result = gpu.subgroup_reduce add %own cluster(size = 1073741824) : (i32) -> i32")
    pyopt.compile(text, opt_level=0).f(1, 50, 1, out := np.zeros(50, np.int32))
    assert (out == sum(range(50))).all()


def test_a_kernel_reports_a_division_by_zero():
    with pytest.raises(pyopt.RunError, match="division by zero"):
        on_device(launch_of("%result = arith.divui %own, %own : i32"))(1, 2, 1, np.zeros(2, np.int32))


def test_tiles_of_a_product_meet_the_edges():
    function = on_device("""!matrix = tensor<?x?xf32>
    func.func @f(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
      %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
      return %product : !matrix
    }""")
    for rows, terms, columns in (1, 1, 1), (33, 17, 65), (5, 0, 4), (0, 3, 2), (200, 300, 100):
        a, b, c = whole_numbers(rows, terms), whole_numbers(terms, columns), whole_numbers(rows, columns)
        assert np.array_equal(function(a, b, c), a @ b + c)


def test_a_long_sum_of_tensors():
    function = on_device("""func.func @f(%terms: tensor<?xi32>, %first: tensor<i32>) -> tensor<i32> {
      %total = linalg.reduce { arith.addi } ins(%terms : tensor<?xi32>) outs(%first : tensor<i32>) dimensions = [0]
      return %total : tensor<i32>
    }""")
    for count in 0, 1, 2049, 1_000_003:
        terms = random.integers(-99, 99, count, np.int32)
        assert function(terms, np.array(5, np.int32)) == terms.sum() + 5


def test_a_layer_is_fused_and_its_weights_stay_on_the_device(monkeypatch):
    weights = whole_numbers(16, 16)
    function = on_device(f"""!matrix = tensor<16x16xf32>
    func.func @f(%x: !matrix) -> !matrix {{
      %weights = arith.constant dense<{weights.tolist()}> : !matrix
      %empty = tensor.empty() : !matrix
      %0 = linalg.add ins(%x, %weights : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
      %1 = linalg.abs ins(%0 : !matrix) outs(%empty : !matrix) -> !matrix
      %2 = linalg.mul ins(%1, %x : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
      return %2 : !matrix
    }}""")
    events = []
    for name in "copy", "dispatch":
        method = getattr(jobs.Job, name)
        monkeypatch.setattr(jobs.Job, name, lambda *all, name=name, method=method: (events.append(name), method(*all)))
    for x in whole_numbers(2, 16, 16):
        assert np.array_equal(function(x), abs(x + weights) * x)
    assert events == ["copy", "dispatch", "dispatch"]
