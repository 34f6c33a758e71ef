"""Generated code beside NumPy and MLIR's stock lowering. Every result is checked against NumPy."""

import re
import shutil
import subprocess
import time

import numpy as np
from report import best_seconds, print_row, start_table
from threadpoolctl import threadpool_limits

import pyopt

RNG = np.random.default_rng(1)
STOCK_PIPELINE = (
    "--convert-linalg-to-loops --lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"
)
GENERIC_MATMUL = """linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
    affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}} {operands} {{
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %product = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  }}"""
TRANSPOSED = """linalg.matmul indexing_maps = [affine_map<(i, j, k) -> {}>, affine_map<(i, j, k) -> {}>,
    affine_map<(i, j, k) -> (i, j)>] {{operands}}"""
compile_seconds = []


def random(*shape):
    return RNG.random(shape, np.float32)


def type_of(array, dynamic=False):
    return f"memref<{''.join('?x' if dynamic else f'{size}x' for size in array.shape)}f32>"


def kernel_text(op, arrays, dynamic=False):
    a, b, c = (type_of(array, dynamic) for array in arrays)
    body = op.format(operands=f"ins(%a, %b : {a}, {b}) outs(%c : {c})")
    return f"func.func @kernel(%a: {a}, %b: {b}, %c: {c}) {{\n  {body}\n  return\n}}"


def compiled(text, **options):
    start = time.perf_counter()
    kernel = pyopt.compile(text, **options).kernel
    compile_seconds.append(time.perf_counter() - start)
    return kernel


def checked(kernel, a, b, expected):
    output = np.zeros_like(expected)
    kernel(a, b, output)
    np.testing.assert_allclose(output, expected, rtol=1e-4)
    return lambda: kernel(a, b, output)


def matmuls():
    start_table("Matmul, f32, fast-math: share of NumPy's speed", "Kernel", "1 thread", "2 threads")
    plain = "linalg.matmul {operands}"
    square = random(512, 512), random(512, 512)
    uneven = random(500, 700), random(700, 300)
    for title, op, (a, b), view, dynamic in [
        ("512³", plain, square, None, False),
        ("1024³", plain, (random(1024, 1024), random(1024, 1024)), None, False),
        ("500 x 300 x 700", plain, uneven, None, False),
        ("the same, dynamic shapes", plain, uneven, None, True),
        ("512³, A transposed", TRANSPOSED.format("(k, i)", "(k, j)"), square, (square[0].T, square[1]), False),
        ("512³, B transposed", TRANSPOSED.format("(i, k)", "(j, k)"), square, (square[0], square[1].T), False),
        ("8 of 256³", "linalg.batch_matmul {operands}", (random(8, 256, 256), random(8, 256, 256)), None, False),
        ("512³ as linalg.generic", GENERIC_MATMUL, square, None, False),
    ]:
        print_row(title, *[share_of_numpy(op, a, b, view or (a, b), dynamic, threads) for threads in (1, 2)])


def share_of_numpy(op, a, b, factors, dynamic, threads):
    product = np.matmul(*factors)
    kernel = compiled(kernel_text(op, (a, b, product), dynamic), threads=threads, fast_math=True)
    ours = checked(kernel, a, b, product)
    our_seconds, numpy_seconds = [], []
    for _ in range(5):
        with threadpool_limits(threads):
            numpy_seconds += best_seconds(lambda: np.matmul(*factors, out=product), rounds=30)
        # OpenBLAS's threads spin for a while after their work, and would take a processor from ours.
        time.sleep(0.3)
        our_seconds += best_seconds(ours, rounds=30)
    return f"{min(numpy_seconds) / min(our_seconds):.0%}"


def stock_seconds(text, arrays):
    """The time of `@kernel` as plain loops under mlir-runner."""
    types = [type_of(array) for array in arrays]
    setup = "".join(
        f"%{name} = memref.alloc() : {type}\nlinalg.fill ins(%one : f32) outs(%{name} : {type})\n"
        for name, type in zip("abc", types, strict=True)
    )
    main = f"""func.func private @clock() -> i64
    func.func @main() -> i64 {{
      %one = arith.constant 1.0 : f32
      {setup}
      %start = call @clock() : () -> i64
      call @kernel(%a, %b, %c) : ({", ".join(types)}) -> ()
      %end = call @clock() : () -> i64
      %microseconds = arith.subi %end, %start : i64
      return %microseconds : i64
    }}"""
    text = re.sub(r"\) \{\n", ") attributes {no_inline} {\n", text, count=1)
    lowered = subprocess.check_output(["mlir-opt-22", *STOCK_PIPELINE.split()], input=text + main, text=True)
    command = ["mlir-runner-22", "-O3", "-entry-point-result=i64"]
    return min(int(subprocess.check_output(command, input=lowered, text=True)) for _ in range(3)) / 1e6


def against_stock_loops():
    start_table("Times as fast as MLIR's stock loops, on one thread", "Kernel", "Ratio")
    image, filters, square = random(1, 58, 58, 64), random(3, 3, 64, 64), random(512, 512)
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(1, 2))
    convolved = np.ascontiguousarray(np.einsum("nhwcij,ijcf->nhwf", windows, filters, optimize=True))
    for title, op, arrays, fast_math in [
        ("matmul 512³, no fast-math", "linalg.matmul {operands}", (square, square, square @ square), False),
        ("conv_2d_nhwc_hwcf 56 x 56 x 64", "linalg.conv_2d_nhwc_hwcf {operands}", (image, filters, convolved), True),
    ]:
        text = kernel_text(op, arrays)
        (ours,) = best_seconds(checked(compiled(text, threads=1, fast_math=fast_math), *arrays))
        print_row(title, f"{stock_seconds(text, arrays) / ours:.0f}")


CHAIN = """func.func @kernel(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %a, %b : tensor<?xf32>
  %1 = arith.mulf %0, %a : tensor<?xf32>
  %2 = arith.subf %1, %b : tensor<?xf32>
  %3 = arith.maximumf %2, %a : tensor<?xf32>
  return %3 : tensor<?xf32>
}"""
ROW_SUM = """func.func @kernel(%a: memref<?x?xf32>, %sums: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%sums : memref<?xf32>)
  linalg.reduce { arith.addf } ins(%a : memref<?x?xf32>) outs(%sums : memref<?xf32>) dimensions = [1]
  return
}"""


def streaming():
    start_table("Times as fast as NumPy on 16M elements, on one thread", "Kernel", "Ratio")
    a, b, sums = random(1 << 24), random(1 << 24), random(4096)
    chain, row_sum = (compiled(text, threads=1, fast_math=True) for text in (CHAIN, ROW_SUM))
    rows = a.reshape(4096, 4096)
    np.testing.assert_allclose(chain(a, b), np.maximum((a + b) * a - b, a), rtol=1e-4)
    row_sum(rows, sums)
    np.testing.assert_allclose(sums, rows.sum(axis=1), rtol=1e-4)
    for title, ours, theirs in [
        ("four elementwise ops", lambda: chain(a, b), lambda: np.maximum((a + b) * a - b, a)),
        ("row sums", lambda: row_sum(rows, sums), lambda: rows.sum(axis=1)),
    ]:
        seconds = best_seconds(ours, theirs)
        print_row(title, f"{seconds[1] / seconds[0]:.2f}")


WAVES = """func.func @kernel(%a: memref<?xf64>, %out: memref<?xf64>) {
  linalg.map ins(%a : memref<?xf64>) outs(%out : memref<?xf64>) (%x: f64, %old: f64) {
    %sine = math.sin %x : f64
    %wave = math.exp %sine : f64
    linalg.yield %wave : f64
  }
  return
}"""
ROOTS = """func.func @kernel(%a: memref<?xf64>, %out: memref<?xf64>) {
  linalg.map ins(%a : memref<?xf64>) outs(%out : memref<?xf64>) (%x: f64, %old: f64) {
    %half = arith.constant 0.5 : f64
    %root = affine.for %step = 0 to 200 iter_args(%guess = %half) -> f64 {
      %other = arith.divf %x, %guess : f64
      %sum = arith.addf %guess, %other : f64
      %mean = arith.mulf %sum, %half : f64
      affine.yield %mean : f64
    }
    linalg.yield %root : f64
  }
  return
}"""
TOTAL = """func.func @kernel(%a: memref<?xf64>, %out: memref<f64>) {
  %zero = arith.constant 0.0 : f64
  memref.store %zero, %out[] : memref<f64>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a : memref<?xf64>) outs(%out : memref<f64>) {
  ^bb0(%x: f64, %sum: f64):
    %next = arith.addf %sum, %x : f64
    linalg.yield %next : f64
  }
  return
}"""


def threads():
    start_table("Times as fast on two threads as on one", "Kernel", "Ratio")
    few, many = RNG.random(1 << 22), RNG.random(1 << 26)
    for title, text, data, expected in [
        ("Newton's square root of 32K f64", ROOTS, few[: 1 << 15], np.sqrt(few[: 1 << 15])),
        ("exp(sin(x)) of 4M f64", WAVES, few, np.exp(np.sin(few))),
        ("sum of 64M f64", TOTAL, many, np.array(many.sum())),
    ]:
        output = np.zeros_like(expected)
        kernels = [compiled(text, threads=count, fast_math=True) for count in (1, 2)]
        one, two = best_seconds(*[lambda k=kernel, a=data, out=output: k(a, out) for kernel in kernels], rounds=15)
        np.testing.assert_allclose(output, expected)
        print_row(title, f"{one / two:.2f}")


def bare_pointers():
    start_table("A 32³ matmul in plain loops, against descriptors without noalias", "Signature", "Times as fast")
    type, a, b = "memref<32x32xf32>", random(32, 32), random(32, 32)

    def kernel(options, attribute):
        module = pyopt.parse(f"""
        func.func @inner(%a: {type} {attribute}, %b: {type} {attribute}, %c: {type} {attribute})
            attributes {{no_inline}} {{
          linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type})
          return
        }}
        func.func @kernel(%a: {type}, %b: {type}, %c: {type}, %times: index) {{
          affine.for %i = 0 to %times {{
            func.call @inner(%a, %b, %c) : ({type}, {type}, {type}) -> ()
          }}
          return
        }}
        """)
        pyopt.run_pipeline(module, f"convert-linalg-to-loops,convert-std-to-llvm{{{options}}}")
        function, c = compiled(module), np.zeros_like(a)
        words = [w for x in (a, b, c) for w in ([x] if options else [x, x, 0, 32, 32, 32, 1])]
        function(*words, 1)
        np.testing.assert_allclose(c, a @ b, rtol=1e-4)
        return lambda: function(*words, 2000)

    variants = {"bare pointers": ("use-bare-ptr", ""), "bare pointers with noalias": ("use-bare-ptr", "{llvm.noalias}")}
    base, *others = best_seconds(kernel("", ""), *[kernel(*variant) for variant in variants.values()])
    for title, seconds in zip(variants, others, strict=True):
        print_row(title, f"{base / seconds:.1f}")


def main():
    matmuls()
    if shutil.which("mlir-runner-22"):
        against_stock_loops()
    streaming()
    threads()
    bare_pointers()
    print(f"\nThe slowest of these took {max(compile_seconds):.2f} s to compile.")


if __name__ == "__main__":
    main()
