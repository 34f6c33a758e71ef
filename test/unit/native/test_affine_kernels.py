"""Scheduled affine nests give the very bits that they give as written, also when their arguments overlap."""

import sys
from pathlib import Path

import numpy as np
import pytest

import pyopt

sys.path.append(str(Path(__file__).parents[3] / "benchmarks"))
from loop_nests import KERNELS, Kernel

SIZE = 67


@pytest.mark.parametrize("name", KERNELS)
def test_same_bits(name):
    kernel = Kernel(SIZE, KERNELS[name][1])
    plain, fast = (pyopt.compile(kernel.mlir(), level, threads).kernel for level, threads in ((0, 1), (3, 2)))
    for are_all_one in (False, True):
        outcomes = []
        for function in (plain, fast):
            numbers = np.random.default_rng(0)
            shared = numbers.random((SIZE, SIZE)) / SIZE
            matrices = [shared if are_all_one else numbers.random((SIZE, SIZE)) for _ in kernel.ranks]
            arrays = [
                each if rank == 2 else each[0] for each, rank in zip(matrices, kernel.ranks.values(), strict=True)
            ]
            function(*arrays)
            outcomes.append(np.stack(matrices))
        np.testing.assert_array_equal(*outcomes)
