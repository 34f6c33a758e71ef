// RUN: pyopt %s --drop-equivalent-buffer-results | filecheck %s --check-prefix=DROP
// RUN: pyopt %s --buffer-results-to-out-params | filecheck %s --check-prefix=OUT
// RUN: pyopt %s --buffer-results-to-out-params='hoist-static-allocs add-result-attr' | filecheck %s --check-prefix=HOIST

// DROP-LABEL: @both(%arg0: memref<2xf32>) -> memref<2xf32>
// OUT-LABEL: @both(%arg0: memref<2xf32>, %arg1: memref<2xf32>, %arg2: memref<2xf32>) {
// OUT-NEXT: %[[NEW:.*]] = memref.alloc
// OUT-NEXT: memref.copy %arg0, %arg1
// OUT-NEXT: memref.copy %[[NEW]], %arg2
// HOIST-LABEL: @both({{.*}}%arg2: memref<2xf32> {bufferize.result}) {
// HOIST-NEXT: memref.copy %arg0, %arg1
// HOIST-NEXT: return
func.func private @both(%a: memref<2xf32>) -> (memref<2xf32>, memref<2xf32>) {
  %new = memref.alloc() : memref<2xf32>
  return %a, %new : memref<2xf32>, memref<2xf32>
}

// A public function keeps its signature.
// DROP-LABEL: @caller(%arg0: memref<2xf32>) -> memref<2xf32>
// DROP: return %arg0
// OUT-LABEL: @caller(%arg0: memref<2xf32>) -> memref<2xf32>
// OUT-NEXT: %[[FIRST:.*]] = memref.alloc
// OUT: call @both(%arg0, %[[FIRST]],
// OUT-NEXT: return %[[FIRST]]
func.func @caller(%a: memref<2xf32>) -> memref<2xf32> {
  %same, %new = call @both(%a) : (memref<2xf32>) -> (memref<2xf32>, memref<2xf32>)
  return %same : memref<2xf32>
}
