// RUN: pyopt %s --convert-math-to-funcs=min-width-of-fpowi-exponent=32 | filecheck %s

// CHECK-COUNT-2: call @__mlir_math_ipowi_i8(
// CHECK: math.fpowi %{{.*}} : f32, i16
// CHECK: math.ctlz
// CHECK: func.func private @__mlir_math_ipowi_i8({{.*}} attributes {llvm.linkage = #llvm.linkage<linkonce_odr>}
// CHECK-NOT: func.func
func.func @one_function_for_each_type(%v: vector<2xi8>, %x: f32, %n: i16) -> (vector<2xi8>, f32, i16) {
  %0 = math.ipowi %v, %v : vector<2xi8>
  %1 = math.fpowi %x, %n : f32, i16
  %2 = math.ctlz %n : i16
  return %0, %1, %2 : vector<2xi8>, f32, i16
}
