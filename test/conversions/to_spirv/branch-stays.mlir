// RUN: pyopt %s --convert-cf-to-spirv | filecheck %s

// The target has no bytes to hold it in, so the branch and its block both stay.
// CHECK: cf.br ^bb1(%arg0 : f8E5M2)
// CHECK-NEXT: ^bb1(%0: f8E5M2)
func.func @unconvertible_argument(%x: f8E5M2) {
  cf.br ^next(%x : f8E5M2)
^next(%y: f8E5M2):
  return
}
