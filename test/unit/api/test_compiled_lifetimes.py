"""Compiled modules in a host that lives long: who frees what, and several threads at once."""

import ctypes
import gc
import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyopt

HOLDER = """
memref.global "private" @held : memref<memref<?xi32>> = uninitialized
func.func @hold(%buffer: memref<?xi32>) {
  %cell = memref.get_global @held : memref<memref<?xi32>>
  memref.store %buffer, %cell[] : memref<memref<?xi32>>
  return
}
func.func @fresh(%n: index, %value: i32) -> memref<?xi32> {
  %buffer = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%value : i32) outs(%buffer : memref<?xi32>)
  return %buffer : memref<?xi32>
}
func.func @make_and_hold(%n: index, %value: i32) -> memref<?xi32> {
  %buffer = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%value : i32) outs(%buffer : memref<?xi32>)
  call @hold(%buffer) : (memref<?xi32>) -> ()
  return %buffer : memref<?xi32>
}
func.func @get() -> memref<?xi32> {
  %cell = memref.get_global @held : memref<memref<?xi32>>
  %buffer = memref.load %cell[] : memref<memref<?xi32>>
  return %buffer : memref<?xi32>
}
func.func @release() {
  %buffer = call @get() : () -> memref<?xi32>
  memref.dealloc %buffer : memref<?xi32>
  return
}
func.func @dangling() -> memref<4xi32> {
  %buffer = memref.alloca() : memref<4xi32>
  return %buffer : memref<4xi32>
}
"""

SQUARES = """
func.func @squares(%x: tensor<?xi64>, %is_fine: i1) -> tensor<?xi64> {{
  %0 = arith.muli %x, %x : tensor<?xi64>
  cf.assert %is_fine, "thread {0}"
  return %0 : tensor<?xi64>
}}
func.func @number() -> i32 {{
  %0 = arith.constant {0} : i32
  return %0 : i32
}}
"""

# So large that the C library maps each on its own, and reading one that was freed crashes.
LARGE = 10_000_000


class MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped f g in_use i j".split()]


def allocated_bytes():
    if not hasattr(libc := ctypes.CDLL(None), "mallinfo2"):
        pytest.skip("needs glibc")
    gc.collect()
    libc.mallinfo2.restype = MallocInfo
    info = libc.mallinfo2()
    return info.mapped + info.in_use


@pytest.fixture(scope="module", params=[0, 3])
def holder(request):
    return pyopt.compile(HOLDER, request.param)


def test_a_buffer_that_the_module_holds_is_not_freed(holder):
    assert holder.make_and_hold(LARGE, 7)[-1] == 7
    holder.get()[0] = 8
    assert holder.get()[:2].tolist() == [8, 7]
    holder.release()


def test_a_buffer_that_the_module_frees_lasts_as_long_as_its_arrays(holder):
    before = allocated_bytes()
    array = holder.make_and_hold(LARGE, 7)
    holder.release()
    assert array.sum() == 7 * LARGE
    del array
    assert allocated_bytes() - before < LARGE


def test_other_results_of_such_a_module_are_freed(holder):
    before = allocated_bytes()
    assert holder.fresh(LARGE, 1)[0] == 1
    assert allocated_bytes() - before < LARGE


def test_an_argument_that_the_module_holds_stays_alive_and_is_not_its_to_free(holder):
    holder.hold(np.full(LARGE, 3, np.int32))
    holder.release()
    assert holder.get()[-1] == 3


def test_a_buffer_on_the_stack_is_refused(holder):
    with pytest.raises(TypeError, match=r"result 0 is a memref\.alloca"):
        holder.dangling()


def test_a_failed_call_frees_its_buffers():
    squares, argument = pyopt.compile(SQUARES.format(0), 0).squares, np.arange(1_000_000)
    before = allocated_bytes()
    for _ in range(5):
        with pytest.raises(pyopt.RunError):
            squares(argument, False)
    assert allocated_bytes() - before < argument.nbytes


def test_compiling_in_a_loop_keeps_nothing():
    def compile_some(numbers):
        for number in numbers:
            text = f"func.func @f() -> i32 {{ %0 = arith.constant {number} : i32  return %0 : i32 }}"
            assert pyopt.compile(text, 2).f() == number
        return allocated_bytes()

    warm = compile_some(range(5))
    assert compile_some(range(5, 45)) - warm < 40 * 4096


def test_a_dropped_module_gives_back_its_globals():
    def mapped_bytes():
        gc.collect()
        with open("/proc/self/statm") as sizes:
            return int(sizes.read().split()[0]) * os.sysconf("SC_PAGESIZE")

    compiled = pyopt.compile(f"""memref.global @table : memref<{LARGE}xi64> = dense<0>
    func.func @whole() -> memref<{LARGE}xi64> {{
      %0 = memref.get_global @table : memref<{LARGE}xi64>
      return %0 : memref<{LARGE}xi64>
    }}""")
    table, loaded = compiled.whole(), mapped_bytes()
    del compiled
    gc.collect()
    assert table[-1] == 0
    del table
    assert loaded - mapped_bytes() > 7 * LARGE


def test_a_dropped_module_lets_go_of_the_arguments_that_it_held():
    compiled, array = pyopt.compile(HOLDER, 0), np.ones(4, np.int32)
    compiled.hold(array)
    watched = weakref.ref(array)
    del compiled, array
    gc.collect()
    assert watched() is None


def test_constructors_destructors_and_thread_locals(capfd):
    compiled = pyopt.compile("""
    llvm.mlir.global internal thread_local @count(40 : i32) : i32
    llvm.func @putchar(i32) -> i32
    llvm.func @next() -> i32 {
      %address = llvm.mlir.addressof @count : !llvm.ptr
      %one = llvm.mlir.constant(1 : i32) : i32
      %old = llvm.atomicrmw add %address, %one monotonic : !llvm.ptr, i32
      llvm.return %old : i32
    }
    llvm.func @say() {
      %code = llvm.call @next() : () -> i32
      %0 = llvm.call @putchar(%code) : (i32) -> i32
      llvm.return
    }
    llvm.mlir.global_ctors ctors = [@say], priorities = [0 : i32], data = [#llvm.zero]
    llvm.mlir.global_dtors dtors = [@say], priorities = [0 : i32], data = [#llvm.zero]""")
    assert capfd.readouterr().out == "("
    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(compiled.next).result() == 40
    assert compiled.next() == 41
    compiled = None
    gc.collect()
    assert capfd.readouterr().out == "*"


def test_eight_threads_compile_call_and_fail_at_once():
    shared, argument = pyopt.compile(SQUARES.format("0"), threads=3), np.arange(1_000_000)

    def work(number):
        own = pyopt.compile(SQUARES.format(number), number % 4, threads=2)
        for _ in range(5):
            for compiled, name in ((own, number), (shared, 0)):
                assert (compiled.squares(argument, True) == argument**2).all()
                with pytest.raises(pyopt.RunError, match=f"thread {name}$"):
                    compiled.squares(argument, False)
        return own.number()

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(16))) == list(range(16))


def test_a_fork_compiles_and_so_does_its_parent():
    before = pyopt.compile(SQUARES.format(1), 0)
    if not (child := os.fork()):
        status = 1
        try:
            status = before.number() + pyopt.compile(SQUARES.format(20), 0).number()
        finally:
            os._exit(status)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 21
    assert pyopt.compile(SQUARES.format(3), 0).number() == 3
