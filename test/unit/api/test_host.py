"""pyopt inside a process that lives on: a server, a notebook, a test runner's worker."""

import gc
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import pytest

import pyopt
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import F32
from pyopt.plugin import Op
from pyopt.support.hosting import working
from pyopt.syntax.format.declared import DeclaredType

# In a new process, so that the threads race for every import and every first use too.
THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import pyopt

def job(size):
    module = pyopt.parse(f'''
      func.func @twice(%a: tensor<{size}xf32>) -> tensor<{size}xf32> {{
        %two = arith.constant dense<2.0> : tensor<{size}xf32>
        %r = arith.mulf %a, %two : tensor<{size}xf32>
        return %r : tensor<{size}xf32>
      }}''')
    text = str(pyopt.run_pipeline(module, "convert-elementwise-to-linalg,canonicalize,cse"))
    return text, pyopt.compile(module, opt_level=1).twice(np.arange(size, dtype=np.float32)).tolist()

sys.setswitchinterval(1e-6)
sizes = [size for size in range(1, 9) for _ in range(3)]
with ThreadPoolExecutor(8) as pool:
    together = list(pool.map(job, sizes))
alone = {size: job(size) for size in set(sizes)}
assert together == [alone[size] for size in sizes]
print(together[-1][1])
"""


def test_eight_threads_give_the_results_of_one():
    done = subprocess.run([sys.executable, "-c", THREADS], capture_output=True, text=True)
    assert done.stdout == f"{[2.0 * i for i in range(8)]}\n", done.stderr


def test_a_dropped_module_gives_its_memory_back():
    def use_a_megabyte(seed):
        data = f"{seed:02x}" * (1 << 20)
        text = f'func.func @f() {{ %0 = arith.constant dense<"0x01{data}"> : tensor<{(1 << 20) + 1}xi8> \n return }}'
        module = pyopt.parse(text)
        assert data.upper() in str(module)
        pyopt.run_pipeline(module, "canonicalize")

    use_a_megabyte(0)
    tracemalloc.start()
    try:
        for seed in range(2, 12):
            use_a_megabyte(seed)
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 1 << 19


def test_a_value_that_someone_holds_stays_the_only_one():
    with working():
        held = TensorType((3, 1, 4, 1, 5), F32)
    gc.collect()
    assert TensorType((3, 1, 4, 1, 5), F32) is held


@pytest.mark.parametrize("text", ["func.func private @f()", "not mlir"])
def test_the_recursion_limit_is_left_as_found(text):
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(777)
    try:
        with suppress(pyopt.CompileError):
            str(pyopt.run_pipeline(pyopt.parse(text), "cse"))
        assert sys.getrecursionlimit() == 777
    finally:
        sys.setrecursionlimit(usual)


@pytest.mark.parametrize("base", [Op, DeclaredType])
def test_a_name_is_declared_once(base):
    class First(base, name="host.twin"): ...

    with pytest.raises(ValueError, match=r"host\.twin' is declared twice: by class First, then by class Second"):

        class Second(base, name="host.twin"): ...
