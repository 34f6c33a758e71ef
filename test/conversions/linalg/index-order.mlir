// RUN: pyopt %s --convert-linalg-to-parallel-loops | filecheck %s
// RUN: pyopt %s --convert-linalg-to-parallel-loops | pyopt-run -entry-point-result=i64 | filecheck %s --check-prefix=RESULT
// RUN: pyopt-run %s -entry-point-result=i64 | filecheck %s --check-prefix=RESULT

// A reduction that is the outermost loop stays outermost and sequential, and each index names its own loop.
// CHECK: scf.for %[[STEP:.*]] = %c0
// CHECK-NEXT: scf.parallel (%[[ROW:.*]], %[[COLUMN:.*]]) = (%c0
// CHECK: arith.muli %[[COLUMN]], %c100
// CHECK-NEXT: arith.addi %{{.*}}, %[[STEP]]

// The element in column 4 gains 400 + step for each of the steps 0, 1 and 2.
// RESULT: 1203
memref.global "private" @totals : memref<2x5xi64> = dense<0>

func.func @main() -> i64 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c100 = arith.constant 100 : index
  %steps = memref.alloca() : memref<3xi8>
  %totals = memref.get_global @totals : memref<2x5xi64>
  linalg.generic {indexing_maps = [affine_map<(s, i, j) -> (s)>, affine_map<(s, i, j) -> (i, j)>],
                  iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%steps : memref<3xi8>) outs(%totals : memref<2x5xi64>) {
  ^bb0(%unused: i8, %total: i64):
    %step = linalg.index 0 : index
    %column = linalg.index 2 : index
    %scaled = arith.muli %column, %c100 : index
    %gain = arith.addi %scaled, %step : index
    %wide = arith.index_cast %gain : index to i64
    %sum = arith.addi %total, %wide : i64
    linalg.yield %sum : i64
  }
  %result = memref.load %totals[%c1, %c4] : memref<2x5xi64>
  return %result : i64
}
