// RUN: pyopt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --canonicalize | filecheck %s
// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --cse --sccp | filecheck %s --check-prefix=READ

// READ: %0 = affine.max #map()[%0]
// expected-error @+1 {{'affine.max' op depends on its own result, which pass 'canonicalize' cannot handle}}
%0 = affine.max affine_map<()[s0] -> (0, s0)>()[%0]

// -----

// expected-error @+1 {{depends on its own result}}
%0 = scf.execute_region -> i32 {
  scf.yield %0 : i32
}

// -----

// CHECK-LABEL: @unreachable
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @unreachable() {
  return
^dead:
  %0 = arith.addi %1, %1 : i32
  %1 = arith.addi %0, %0 : i32
  return
}

// -----

// A cycle through an unregistered op is harmless, and so is a use before its definition.
// CHECK: %0 = "test.step"(%0) : (i32) -> i32
%0 = "test.step"(%1) : (i32) -> i32
%1 = arith.addi %0, %zero : i32
%zero = arith.constant 0 : i32
