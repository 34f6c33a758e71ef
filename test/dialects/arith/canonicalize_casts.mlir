// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @round_trip_through_index_vanishes(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: return %[[X]]
func.func @round_trip_through_index_vanishes(%x: i32) -> i32 {
  %wide = arith.index_cast %x : i32 to index
  %back = arith.index_cast %wide : index to i32
  return %back : i32
}

// CHECK-LABEL: @round_trip_that_loses_bits_stays(
// CHECK-NEXT: %[[BYTE:.*]] = arith.index_cast %{{.*}} : index to i8
// CHECK-NEXT: %[[BACK:.*]] = arith.index_cast %[[BYTE]] : i8 to index
// CHECK-NEXT: return %[[BACK]]
func.func @round_trip_that_loses_bits_stays(%position: index) -> index {
  %byte = arith.index_cast %position : index to i8
  %back = arith.index_cast %byte : i8 to index
  return %back : index
}

// CHECK-LABEL: @truncation_shortens_an_extension(
// CHECK-NEXT: arith.extsi %{{.*}} : i8 to i16
// CHECK-NEXT: return
func.func @truncation_shortens_an_extension(%x: i8) -> i16 {
  %wide = arith.extsi %x : i8 to i64
  %cut = arith.trunci %wide : i64 to i16
  return %cut : i16
}

// CHECK-LABEL: @zero_extension_of_sign_extension_stays(
// CHECK-NEXT: arith.extsi
// CHECK-NEXT: arith.extui
func.func @zero_extension_of_sign_extension_stays(%x: i8) -> i64 {
  %middle = arith.extsi %x : i8 to i16
  %wide = arith.extui %middle : i16 to i64
  return %wide : i64
}

// CHECK-LABEL: @two_roundings_stay_two(
// CHECK-NEXT: arith.sitofp %{{.*}} : i32 to f32
// CHECK-NEXT: arith.sitofp %{{.*}} : i64 to f64
// CHECK-NEXT: arith.truncf
func.func @two_roundings_stay_two(%short: i32, %long: i64) -> (f32, f32) {
  %exact = arith.sitofp %short : i32 to f64
  %once = arith.truncf %exact : f64 to f32
  %rounded = arith.sitofp %long : i64 to f64
  %twice = arith.truncf %rounded : f64 to f32
  return %once, %twice : f32, f32
}

// CHECK-LABEL: @float_out_of_range_is_not_converted(
// CHECK: %[[FITS:.*]] = arith.constant -56 : i8
// CHECK: %[[KEPT:.*]] = arith.fptosi
// CHECK-NEXT: return %[[FITS]], %[[KEPT]]
func.func @float_out_of_range_is_not_converted() -> (i8, i8) {
  %x = arith.constant 200.75 : f32
  %unsigned = arith.fptoui %x : f32 to i8
  %signed = arith.fptosi %x : f32 to i8
  return %unsigned, %signed : i8, i8
}

// CHECK-LABEL: @truncation_past_an_extension_keeps_its_promise
// CHECK-NEXT: arith.trunci %arg0 overflow<nsw> : i32 to i8
func.func @truncation_past_an_extension_keeps_its_promise(%x: i32) -> i8 {
  %0 = arith.extui %x : i32 to i64
  %1 = arith.trunci %0 overflow<nsw> : i64 to i8
  return %1 : i8
}
