// RUN: pyopt %s --allow-unregistered-dialect --verify-roundtrip | filecheck %s

// CHECK: "integers"() {a = 7 : i64, b = -1 : i8, c = 255 : ui8, d = true, e = 16 : index, f = 1267650600228229401496703205376 : i128}
"integers"() {a = 7, b = 255 : i8, c = 255 : ui8, d = 1 : i1, e = 0x10 : index, f = 1267650600228229401496703205376 : i128} : () -> ()

// CHECK: "floats"() {a = 1.500000e+00 : f64, b = 0.333333343 : f32, c = 0x4B7FFFFF : f32, d = 1.401300e-45 : f32, e = 6.550400e+04 : f16}
"floats"() {a = 1.5, b = 0.333333343 : f32, c = 16777215.0 : f32, d = 1.40129846E-45 : f32, e = 65504.0 : f16} : () -> ()

// CHECK: "special_floats"() {a = [0xFFF0000000000000 : f64, 2.500000e+00], b = dense<[0x7F800000, -0.000000e+00]> : tensor<2xf32>, c = 0x7FC00123 : f32}
"special_floats"() {a = [0xFFF0000000000000 : f64, 2.5 : f64], b = dense<[0x7F800000, -0.0]> : tensor<2xf32>, c = 0x7FC00123 : f32} : () -> ()

// Through a double this would be 0.299999999999999988897769753748434596.
// CHECK: "wide_float_is_rounded_once"() {a = 3.000000e-01 : f128}
"wide_float_is_rounded_once"() {a = 0.3 : f128} : () -> ()

// CHECK: "one_bit_complex"() {a = dense<[(false,true), (true,true), (true,false)]> : tensor<3xcomplex<i1>>}
"one_bit_complex"() {a = dense<[(false, true), (true, true), (true, false)]> : tensor<3xcomplex<i1>>} : () -> ()

// CHECK: "equal_elements_are_a_splat"() {a = dense<4> : tensor<2x2xi32>, b = dense<[1, 2]> : vector<2xi16>}
"equal_elements_are_a_splat"() {a = dense<[[4, 4], [4, 4]]> : tensor<2x2xi32>, b = dense<"0x01000200"> : vector<2xi16>} : () -> ()

// CHECK: "containers"() {a = array<i32: 1, -2>, b = sparse<{{.}}[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>, c = {"needs quotes", x = @a::@b}}
"containers"() {c = {x = @a::@b, "needs quotes" = unit}, a = array<i32: 1, -2>, b = sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>} : () -> ()

// CHECK: "strings"() {a = "quote\22 newline\0A \C3\A9 \\", b = @"odd name"}
"strings"() {a = "quote\" newline\n é \\", b = @"odd name"} : () -> ()

// CHECK: "unknown_dialects_are_verbatim"() {a = #gpu.address_space<global>, b = !mine.box<"a>b", [1,  2]>}
"unknown_dialects_are_verbatim"() {a = #gpu.address_space<global>, b = !mine.box<"a>b", [1,  2]>} : () -> ()

// CHECK: "types"() : () -> (memref<?x4xf32, strided<[?, 1], offset: 2>, 3>, memref<*xi8>, tensor<0x3xbf16, "sparse">, vector<2x[4]xindex>, tuple<none, () -> si4>)
%0:5 = "types"() : () -> (memref<?x4xf32, strided<[?, 1], offset: 2>, 3>, memref<*xi8, 0>, tensor<0x3xbf16, "sparse">, vector<2x[4]xindex>, tuple<none, () -> (si4)>)

// CHECK: dense_resource<weights> : tensor<2xi8>
// CHECK: dialect_resources
// CHECK-NOT: unused
// CHECK: weights: "0x040000000102"
"resources"() {a = dense_resource<weights> : tensor<2xi8>} : () -> ()
{-# dialect_resources: { builtin: { unused: "0x0400000007", weights: "0x040000000102" } } #-}
