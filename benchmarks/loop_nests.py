"""Eight kernels of PolyBench's kinds: as affine loops under `pyopt-run -O3`, and as the same loops in C under clang."""

import ast
import math
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from report import print_row, start_table

N, LONG = 600, 2000
#: Each kernel's loops, in Python. A capital letter is a square matrix of the size given, and a small one a vector.
KERNELS = {
    "gemm": (N, """
for i in range(n):
    for j in range(n): C[i, j] = C[i, j] * 1.2
    for k in range(n):
        for j in range(n): C[i, j] = C[i, j] + 1.5 * A[i, k] * B[k, j]"""),
    "2mm": (N, """
for i in range(n):
    for j in range(n):
        T[i, j] = 0.0
        for k in range(n): T[i, j] = T[i, j] + 1.5 * A[i, k] * B[k, j]
for i in range(n):
    for j in range(n):
        D[i, j] = D[i, j] * 1.2
        for k in range(n): D[i, j] = D[i, j] + T[i, k] * C[k, j]"""),
    "syrk": (N, """
for i in range(n):
    for j in range(i + 1): C[i, j] = C[i, j] * 1.2
    for k in range(n):
        for j in range(i + 1): C[i, j] = C[i, j] + 1.5 * A[i, k] * A[j, k]"""),
    "atax": (LONG, """
for r in range(20):
    for i in range(n):
        t[i] = 0.0
        for j in range(n): t[i] = t[i] + A[i, j] * x[j]
        for j in range(n): y[j] = y[j] + A[i, j] * t[i]"""),
    "jacobi-2d": (N, """
for r in range(200):
    for i in range(1, n - 1):
        for j in range(1, n - 1): B[i, j] = 0.2 * (A[i, j] + A[i, j - 1] + A[i, j + 1] + A[i + 1, j] + A[i - 1, j])
    for i in range(1, n - 1):
        for j in range(1, n - 1): A[i, j] = 0.2 * (B[i, j] + B[i, j - 1] + B[i, j + 1] + B[i + 1, j] + B[i - 1, j])"""),
    "seidel-2d": (N, """
for r in range(30):
    for i in range(1, n - 1):
        for j in range(1, n - 1):
            A[i, j] = (A[i - 1, j - 1] + A[i - 1, j] + A[i - 1, j + 1] + A[i, j - 1] + A[i, j] + A[i, j + 1]
                       + A[i + 1, j - 1] + A[i + 1, j] + A[i + 1, j + 1]) / 9.0"""),
    "lu": (N, """
for i in range(n): A[i, i] = A[i, i] + 1000.0
for i in range(n):
    for j in range(i):
        for k in range(j): A[i, j] = A[i, j] - A[i, k] * A[k, j]
        A[i, j] = A[i, j] / A[j, j]
    for j in range(i, n):
        for k in range(i): A[i, j] = A[i, j] - A[i, k] * A[k, j]"""),
    "covariance": (N, """
for j in range(n):
    m[j] = 0.0
    for i in range(n): m[j] = m[j] + D[i, j]
    m[j] = m[j] / 600.0
for i in range(n):
    for j in range(n): D[i, j] = D[i, j] - m[j]
for i in range(n):
    for j in range(i, n):
        C[i, j] = 0.0
        for k in range(n): C[i, j] = C[i, j] + D[k, i] * D[k, j]
        C[i, j] = C[i, j] / 599.0
        C[j, i] = C[i, j]"""),
}  # fmt: skip
FLOAT_OPS = {ast.Add: "addf", ast.Sub: "subf", ast.Mult: "mulf", ast.Div: "divf"}


class Kernel:
    """Its program fills the arrays, and prints the kernel's seconds and then the sum of the squares of all elements."""

    def __init__(self, size, source):
        self.size, self.body = size, ast.parse(source).body
        subscripts = [node for loop in self.body for node in ast.walk(loop) if isinstance(node, ast.Subscript)]
        self.ranks = {node.value.id: 1 + node.value.id.isupper() for node in subscripts}
        self.names = (f"%v{number}" for number in count())

    def limits(self, loop):
        return [ast.unparse(each).replace("n", str(self.size)) for each in (ast.Constant(0), *loop.iter.args)[-2:]]

    def c_statement(self, node):
        if isinstance(node, ast.Assign):
            return ast.unparse(node).replace(", ", "][") + ";"
        (lower, upper), name = self.limits(node), node.target.id
        body = " ".join(map(self.c_statement, node.body))
        return f"for (long {name} = {lower}; {name} < {upper}; {name}++) {{ {body} }}"

    def c(self):
        n, lengths = self.size, {name: self.size**rank for name, rank in self.ranks.items()}
        parameters = [f"double {name}[restrict {n}]" + f"[{n}]" * (rank - 1) for name, rank in self.ranks.items()]
        fills = [f"double *{name} = filled({length});" for name, length in lengths.items()]
        sums = [
            f"for (long i = 0; i < {length}; i++) sum += {name}[i] * {name}[i];" for name, length in lengths.items()
        ]
        return f"""#include <stdio.h>
#include <stdlib.h>
#include <time.h>
__attribute__((noinline)) void kernel({", ".join(parameters)}) {{ {" ".join(map(self.c_statement, self.body))} }}
double *filled(long length) {{
  double *array = aligned_alloc(64, length * 8);
  for (long i = 0; i < length; i++) array[i] = i % 17 / 16.0;
  return array;
}}
double now(void) {{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }}
int main(void) {{
  {" ".join(fills)} double start = now(), sum = 0;
  kernel({", ".join(f"(void *){name}" for name in self.ranks)});
  printf("%g\\n", now() - start);
  {" ".join(sums)} printf("%g\\n", sum);
}}"""

    def type_of(self, name):
        return f"memref<{f'{self.size}x' * self.ranks[name]}f64>"

    def place(self, node):
        subscripts = ast.unparse(node.slice).strip("()")
        for variable in "ijk":
            subscripts = subscripts.replace(variable, f"%{variable}")
        return f"%{node.value.id}[{subscripts}] : {self.type_of(node.value.id)}"

    def value(self, node, lines):
        if isinstance(node, ast.BinOp):
            left, right = self.value(node.left, lines), self.value(node.right, lines)
            text = f"arith.{FLOAT_OPS[type(node.op)]} {left}, {right} : f64"
        else:
            text = (
                f"affine.load {self.place(node)}"
                if isinstance(node, ast.Subscript)
                else f"arith.constant {node.value} : f64"
            )
        lines.append(f"{(name := next(self.names))} = {text}")
        return name

    def mlir_statement(self, node):
        if isinstance(node, ast.Assign):
            value = self.value(node.value, lines := [])
            return "\n".join([*lines, f"affine.store {value}, {self.place(node.targets[0])}"])
        lower, upper = (
            f"affine_map<({outer}) -> ({limit})>({'%' * bool(outer)}{outer})"
            for limit in self.limits(node)
            for outer in ["".join(filter(str.isalpha, limit))]
        )
        body = "\n".join(map(self.mlir_statement, node.body))
        return f"affine.for %{node.target.id} = {lower} to {upper} {{\n{body}\n}}"

    def mlir(self):
        fills, sums, total = [], [], "%zero"
        for name, rank in self.ranks.items():
            flat = f"memref<{self.size**rank}xf64>"
            fills.append(f"""%{name} = memref.alloc() {{alignment = 64}} : {self.type_of(name)}
  %flat_{name} = memref.collapse_shape %{name} [{list(range(rank))}] : {self.type_of(name)} into {flat}
  %open_{name} = memref.cast %flat_{name} : {flat} to memref<?xf64>
  call @fill(%open_{name}) : (memref<?xf64>) -> ()""")
            sums.append(f"%sum_{name} = call @squares(%open_{name}, {total}) : (memref<?xf64>, f64) -> f64")
            total = f"%sum_{name}"
        parameters = ", ".join(f"%{name}: {self.type_of(name)}" for name in self.ranks)
        arguments, types = ", ".join(f"%{name}" for name in self.ranks), ", ".join(map(self.type_of, self.ranks))
        return f"""{MLIR_HELPERS}
func.func @kernel({parameters}) {{
  {" ".join(map(self.mlir_statement, self.body))}
  return
}}
func.func @main() {{
  %zero = arith.constant 0.0 : f64
  {" ".join(fills)}
  %start = call @rtclock() : () -> f64
  call @kernel({arguments}) : ({types}) -> ()
  %end = call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %seconds : f64
  {" ".join(sums)}
  vector.print {total} : f64
  return
}}"""


MLIR_HELPERS = """func.func private @rtclock() -> f64
func.func private @fill(%array: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %sixteen = arith.constant 16.0 : f64
  %length = memref.dim %array, %c0 : memref<?xf64>
  affine.for %i = 0 to %length {
    %rest = affine.apply affine_map<(i) -> (i mod 17)>(%i)
    %integer = arith.index_cast %rest : index to i64
    %float = arith.sitofp %integer : i64 to f64
    %element = arith.divf %float, %sixteen : f64
    affine.store %element, %array[%i] : memref<?xf64>
  }
  return
}
func.func private @squares(%array: memref<?xf64>, %start: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %length = memref.dim %array, %c0 : memref<?xf64>
  %sum = affine.for %i = 0 to %length iter_args(%so_far = %start) -> f64 {
    %element = affine.load %array[%i] : memref<?xf64>
    %square = arith.mulf %element, %element : f64
    %next = arith.addf %so_far, %square : f64
    affine.yield %next : f64
  }
  return %sum : f64
}"""


def speedup(kernel, folder):
    (folder / "kernel.c").write_text(kernel.c())
    (folder / "kernel.mlir").write_text(kernel.mlir())
    subprocess.run(["clang-22", "-O3", "-march=native", "kernel.c", "-o", "kernel"], cwd=folder, check=True)
    commands = [["./kernel"], ["pyopt-run", "-O3", "--threads=1", "kernel.mlir"]]
    rounds = [[subprocess.check_output(each, cwd=folder).split() for each in commands] for _ in range(5)]
    (_, their_sum), (_, our_sum) = rounds[0]
    assert math.isclose(float(their_sum), float(our_sum), rel_tol=1e-5), (their_sum, our_sum)
    theirs, ours = (min(float(seconds) for seconds, _ in side) for side in zip(*rounds, strict=True))
    return theirs / ours


def main():
    start_table("Affine loops on one thread", "Kernel", "Times as fast as clang -O3 -march=native")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or KERNELS:
            ratios.append(speedup(Kernel(*KERNELS[name]), Path(folder)))
            print_row(name, f"{ratios[-1]:.2f}")
    print_row("geometric mean", f"{math.prod(ratios) ** (1 / len(ratios)):.2f}")


if __name__ == "__main__":
    main()
