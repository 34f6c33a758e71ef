import numpy as np
import pytest

import pyopt
from pyopt.dialects import func, linalg
from pyopt.plugin import schedule

PRODUCT = """func.func @f(%a: tensor<7x5xi32>, %b: tensor<5x6xi32>, %c: tensor<7x6xi32>) -> tensor<7x6xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x5xi32>, tensor<5x6xi32>) outs(%c : tensor<7x6xi32>) -> tensor<7x6xi32>
  return %r : tensor<7x6xi32>
}"""


def padded_and_vectorized(op):
    return schedule.vectorize(schedule.pad(schedule.tile(op, [4, 4, 2]).op, [0, 1, 2]))


def masked_in_parallel(op):
    return schedule.vectorize(schedule.tile(op, [3, 4], parallel=True).op, [3, 4, 5])


def peeled_and_unrolled(op):
    (loop,) = schedule.tile(schedule.interchange(op, [2, 0, 1]), [2]).loops
    schedule.peel(loop)
    return schedule.unroll(loop, 2)


@pytest.mark.parametrize(
    ("apply", "sign"),
    [
        (padded_and_vectorized, "vector<4x4x2xi32>"),
        (masked_in_parallel, "vector.mask"),
        (peeled_and_unrolled, "generic"),
    ],
)
def test_a_schedule_keeps_the_product(apply, sign):
    module = pyopt.parse(PRODUCT)
    assert not isinstance(apply(*module.op.find_all(linalg.Matmul)), schedule.Declined)
    assert sign in str(module)
    a, b, c = (np.random.default_rng(0).integers(-9, 9, shape, np.int32) for shape in ((7, 5), (5, 6), (7, 6)))
    assert np.array_equal(pyopt.compile(str(module), opt_level=0).f(a, b, c.copy()), c + a @ b)


def test_a_consumer_joins_the_loop_of_its_operand():
    module = pyopt.parse("""func.func @f(%a: tensor<7x5xf32>, %t: tensor<5x7xf32>) -> tensor<5x7xf32> {
      %b = linalg.abs ins(%a : tensor<7x5xf32>) outs(%a : tensor<7x5xf32>) -> tensor<7x5xf32>
      %r = linalg.transpose ins(%b : tensor<7x5xf32>) outs(%t : tensor<5x7xf32>) permutation = [1, 0]
      return %r : tensor<5x7xf32>
    }""")
    producer, consumer = module.op.find_all(linalg.StructuredOp)
    (loop,) = schedule.tile(producer, [3, 2], parallel=True).loops
    nest = schedule.fuse_consumer(consumer, loop)
    assert [op.parent for op in module.op.find_all(linalg.StructuredOp)] == [*nest.loops] * 2
    a = np.arange(-20, 15, dtype=np.float32).reshape(7, 5)
    result = pyopt.compile(str(module), opt_level=0).f(a.copy(), np.zeros((5, 7), np.float32))
    assert np.array_equal(result, abs(a).T)


@pytest.mark.parametrize(
    ("kind", "name", "arguments"),
    [
        *[(func.Return, name, [[2]]) for name in ("tile", "tile_and_fuse", "interchange", "pad", "vectorize")],
        (linalg.Matmul, "peel", []),
        (linalg.Matmul, "unroll", [2]),
        (linalg.Matmul, "tile", [[-1]]),
        (linalg.Matmul, "tile", [[1, 1, 1, 1]]),
        (linalg.Matmul, "interchange", [[0, 0, 1]]),
        (linalg.Matmul, "pad", [[3]]),
        (linalg.Matmul, "vectorize", [[2, 2, 2]]),
    ],
)
def test_a_step_that_declines_says_why_and_changes_nothing(kind, name, arguments):
    module = pyopt.parse(PRODUCT)
    before = str(module)
    assert getattr(schedule, name)(*module.op.find_all(kind), *arguments).reason
    assert str(module) == before
