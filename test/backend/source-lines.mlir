// RUN: pyopt-translate %s --emit=llvm --O0 -g | filecheck %s
// RUN: pyopt-translate %s --emit=llvm --O0 | filecheck %s --check-prefix=PLAIN
// RUN: pyopt-run %s -g | filecheck %s --check-prefix=RESULT

func.func @square(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  return %product : i32
}

func.func @main() -> i32 {
  %six = arith.constant 6 : i32
  %result = call @square(%six) : (i32) -> i32
  return %result : i32
}

// CHECK:     mul i32 %0, %0, !dbg ![[PLACE:[0-9]+]]
// CHECK:     !DIFile(filename: "source-lines.mlir", directory: "{{/.*}}backend")
// CHECK:     ![[PLACE]] = !DILocation(line: 6, column: 14,
// PLAIN:     mul i32
// PLAIN-NOT: !dbg
// RESULT:    36
