// RUN: pyopt %s --linalg-interchange --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @column_sums
// CHECK-NEXT:  indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]
// CHECK:       linalg.index 0
func.func @column_sums(%a: memref<?x?xindex>, %sums: memref<?xindex>) {
  linalg.generic {indexing_maps = [affine_map<(j, i) -> (i, j)>, affine_map<(j, i) -> (j)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<?x?xindex>) outs(%sums : memref<?xindex>) {
  ^bb0(%x: index, %sum: index):
    %row = linalg.index 1 : index
    %weighted = arith.muli %x, %row : index
    %next = arith.addi %sum, %weighted : index
    linalg.yield %next : index
  }
  return
}

// CHECK-LABEL: func.func @already_in_order
// CHECK-NEXT:  linalg.matvec
func.func @already_in_order(%a: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.matvec ins(%a, %x : memref<?x?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}
