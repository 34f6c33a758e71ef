// RUN: pyopt %s --canonicalize --mlir-print-local-scope | pyopt --mlir-print-local-scope | filecheck %s

// Composing the two would multiply two dimensions, which cannot be read back.
// CHECK: affine.apply affine_map<(d0) -> (d0 ceildiv 4)>
// CHECK: affine.apply affine_map<(d0)[s0] -> (d0 * s0)>
func.func @product(%n: index, %out: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %size = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%i)
    %offset = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%size]
    memref.store %offset, %out[] : memref<index>
  }
  return
}
