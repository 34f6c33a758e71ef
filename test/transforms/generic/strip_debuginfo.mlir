// RUN: pyopt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @ops_and_arguments_lose_their_locations(
// CHECK-SAME: i8 loc(unknown))
// CHECK-NEXT: cf.br {{.*}} loc(unknown)
// CHECK-NEXT: ^bb1(%{{.*}}: i8 loc(unknown))
// CHECK-NEXT: return {{.*}} loc(unknown)
// CHECK-NEXT: } loc(unknown)
// CHECK-NEXT: } loc(unknown)
func.func @ops_and_arguments_lose_their_locations(%x: i8 loc("x")) -> i8 {
  cf.br ^next(%x : i8) loc("source.c":3:5)
^next(%y: i8 loc("y")):
  return %y : i8
}
