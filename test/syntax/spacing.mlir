// RUN: pyopt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @any_spacing_reads_alike
func.func @any_spacing_reads_alike(%m: memref<?x?xi32>, %i: index) -> i32 {
  // CHECK-COUNT-3: memref.load %arg0[%arg1, %arg1] : memref<?x?xi32>
  %0 = memref.load %m[%i, %i] : memref<?x?xi32>
  %1 = memref.load %m [ %i,%i ]:memref<?x?xi32>
  %2 = memref.load %m[%i, // a comment
                      %i] : // another
       memref<?x?xi32>
  // CHECK: %[[PAIR:.*]]:2 = builtin.unrealized_conversion_cast
  %pair:2 = builtin.unrealized_conversion_cast to i32, i32
  // CHECK: arith.addi %[[PAIR]]#0, %[[PAIR]]#1 : i32
  %3 = arith.addi %pair#0, %pair#1 : i32 loc("here")
  // CHECK: arith.addi %0, %1 overflow<nsw> {a.b} : i32
  %4 = arith.addi %0, %1 overflow<nsw> {a.b} : i32
  return %4 : i32
}

// -----

func.func @an_undeclared_index(%m: memref<?x?xi32>, %i: index) {
  // expected-error @+1 {{use of undeclared SSA value name}}
  %0 = memref.load %m[%i, %j] : memref<?x?xi32>
  return
}
