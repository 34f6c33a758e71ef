"""How `--sroa --mem2reg` scales: a loop around N diamonds, each of which updates a struct of its own."""

from __future__ import annotations

import gc
from time import process_time

from report import print_row, start_table

import pyopt

PAIR = "!llvm.struct<(i32, i32)>"
SIZES = (1_000, 10_000)
REPEATS = 3


def program(count: int) -> str:
    lines = ["llvm.func @f(%x0: i32, %c: i1) -> i32 {", "%one = llvm.mlir.constant(1 : i32) : i32"]
    lines += [f"%s{i} = llvm.alloca %one x {PAIR} : (i32) -> !llvm.ptr" for i in range(count)]
    lines.append("llvm.br ^join0\n^join0:")
    for i in range(count):
        lines.append(f"""
            %p{i} = llvm.getelementptr %s{i}[0, 1] : (!llvm.ptr) -> !llvm.ptr, {PAIR}
            llvm.cond_br %c, ^then{i}, ^join{i + 1}
          ^then{i}:
            llvm.store %x{i}, %p{i} : i32, !llvm.ptr
            llvm.br ^join{i + 1}
          ^join{i + 1}:
            %x{i + 1} = llvm.load %p{i} : !llvm.ptr -> i32""")
    lines.append(f"llvm.cond_br %c, ^join0, ^exit\n^exit:\nllvm.return %x{count} : i32\n}}")
    return "\n".join(lines)


def seconds(count: int) -> float:
    module = pyopt.parse(program(count))
    gc.collect()
    start = process_time()
    pyopt.run_pipeline(module, "builtin.module(sroa,mem2reg)")
    elapsed = process_time() - start
    assert "llvm.alloca" not in str(module)
    return elapsed


def main():
    times = [min(seconds(count) for _ in range(REPEATS)) for count in SIZES]
    start_table("Ten times the slots and blocks", "Passes", "Times as long")
    print_row("--sroa --mem2reg", f"{times[1] / times[0]:.1f}")


if __name__ == "__main__":
    main()
