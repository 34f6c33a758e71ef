// RUN: pyopt %s --forward-copies | filecheck %s

!inside = memref<6xf32, strided<[1], offset: 1>>

// CHECK-LABEL: func.func @pad
// CHECK:       %[[INSIDE:.*]] = memref.subview %{{.*}}[1] [6] [1]
// CHECK:       linalg.abs {{.*}} outs(%[[INSIDE]]
// CHECK:       memref.subview %{{.*}}[0] [1] [1]
// CHECK:       memref.subview %{{.*}}[7] [1] [1]
// CHECK-NOT:   copy
func.func @pad(%x: memref<6xf32>, %zero: f32) -> memref<8xf32> {
  %part = memref.alloc() : memref<6xf32>
  linalg.abs ins(%x : memref<6xf32>) outs(%part : memref<6xf32>)
  %whole = memref.alloc() : memref<8xf32>
  linalg.fill ins(%zero : f32) outs(%whole : memref<8xf32>)
  %inside = memref.subview %whole[1] [6] [1] : memref<8xf32> to !inside
  memref.copy %part, %inside : memref<6xf32> to !inside
  memref.dealloc %part : memref<6xf32>
  return %whole : memref<8xf32>
}

// CHECK-LABEL: func.func @source_changes_later
// CHECK:       linalg.copy
func.func @source_changes_later(%x: memref<6xf32>) -> memref<8xf32> {
  %part = memref.alloc() : memref<6xf32>
  linalg.abs ins(%x : memref<6xf32>) outs(%part : memref<6xf32>)
  %whole = memref.alloc() : memref<8xf32>
  %inside = memref.subview %whole[1] [6] [1] : memref<8xf32> to !inside
  memref.copy %part, %inside : memref<6xf32> to !inside
  linalg.exp ins(%x : memref<6xf32>) outs(%part : memref<6xf32>)
  memref.dealloc %part : memref<6xf32>
  return %whole : memref<8xf32>
}
