// RUN: %grid-opt %s --grid-infer-shapes --canonicalize | FileCheck %s

// CHECK-LABEL: @twice(
// CHECK-SAME:  %[[X:.*]]: !grid.array<2x3xf32>) -> !grid.array<2x3xf32>
// CHECK-NEXT:  grid.return %[[X]]
grid.func @twice(%x: !grid.array<2x3xf32>) -> !grid.array<?x?xf32> {
  %once = grid.transpose %x : (!grid.array<2x3xf32>) -> !grid.array<?x?xf32>
  %twice = grid.transpose %once : (!grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  grid.return %twice : !grid.array<?x?xf32>
}
