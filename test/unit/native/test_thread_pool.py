"""A module's threads are kept between calls, sleep meanwhile, survive a fork, and end with the module."""

import gc
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import pyopt

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="needs Linux's list of threads")

DOUBLE = """func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.addi %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}"""
NUMBERS = np.arange(100_003, dtype=np.int32)


def threads():
    return set(os.listdir("/proc/self/task"))


def is_right(function):
    return np.array_equal(function(NUMBERS), 2 * NUMBERS)


def eventually(condition):
    return any(condition() or time.sleep(0.01) for _ in range(3000))


def test_threads_stay_sleep_and_end():
    double = pyopt.compile(DOUBLE, threads=3).f
    before = threads()
    assert is_right(double)
    helpers = threads() - before
    assert len(helpers) == 2
    for _ in range(3):
        assert eventually(lambda: all(") S " in Path(f"/proc/self/task/{each}/stat").read_text() for each in helpers))
        assert is_right(double) and threads() - before == helpers
    del double
    gc.collect()
    assert eventually(lambda: not threads() & helpers)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_fork_starts_its_own_even_while_the_pool_is_busy():
    double = pyopt.compile(DOUBLE, threads=3).f
    with ThreadPoolExecutor(2) as callers:
        calls = [callers.submit(is_right, double) for _ in range(400)]
        for _ in range(5):
            if not (child := os.fork()):
                os._exit(0 if is_right(double) and is_right(double) and len(threads()) == 3 else 1)
            assert os.waitpid(child, 0)[1] == 0
    assert all(call.result() for call in calls)
