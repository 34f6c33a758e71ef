// RUN: split-file %s %t
// RUN: pyopt --irdl-file=%t/shop.mlir %t/uses.mlir --split-input-file --verify-diagnostics | filecheck %s
// RUN: not pyopt --irdl-file=%t/again.mlir %t/uses.mlir 2>&1 | filecheck %s --check-prefix=AGAIN
// RUN: not pyopt --irdl-file=%t/absent.mlir %t/uses.mlir 2>&1 | filecheck %s --check-prefix=ABSENT
// RUN: not pyopt --irdl-file=%t/native.mlir %t/uses.mlir 2>&1 | filecheck %s --check-prefix=NATIVE

// CHECK: "shop.unpack"(%arg0) {price = #shop.price<3 : i64>} : (!shop.crate<i8>) -> i8
// AGAIN: again.mlir:1:1: error: 'irdl.dialect' op defines 'arith', which is a dialect already
// ABSENT: absent.mlir
// NATIVE: native.mlir:3:12: error: 'irdl.c_pred' op cannot be checked, since its predicate is C++

//--- shop.mlir
irdl.dialect @shop {
  irdl.attribute @price {
    %amount = irdl.base "#builtin.integer"
    irdl.parameters(amount: %amount)
  }
  irdl.type @crate {
    %byte = irdl.is i8
    %word = irdl.is i16
    %either = irdl.any_of(%byte, %word)
    irdl.parameters(item: %either)
  }
  irdl.operation @unpack {
    %item = irdl.any
    %crate = irdl.parametric @shop::@crate<%item>
    %price = irdl.base @shop::@price
    irdl.operands(crate: %crate)
    irdl.results(item: %item)
    irdl.attributes {"price" = %price}
  }
  irdl.operation @each {
    %item = irdl.any
    %body = irdl.region(%item) with size 1
    irdl.operands(items: variadic %item, spare: optional %item)
    irdl.regions(body: %body)
  }
}

//--- again.mlir
irdl.dialect @arith {
}

//--- native.mlir
irdl.dialect @native {
  irdl.type @any {
    %all = irdl.c_pred "true"
    irdl.parameters(all: %all)
  }
}

//--- uses.mlir
func.func @right(%crate: !shop.crate<i8>) {
  %0 = "shop.unpack"(%crate) {price = #shop.price<3>} : (!shop.crate<i8>) -> i8
  return
}

// -----

func.func @variable_bound_twice(%crate: !shop.crate<i8>) {
  // expected-error@+1 {{expected 'i8' but got 'i16'}}
  %0 = "shop.unpack"(%crate) {price = #shop.price<3>} : (!shop.crate<i8>) -> i16
  return
}

// -----

func.func @attribute_missing(%crate: !shop.crate<i8>) {
  // expected-error@+1 {{attribute "price" is expected but not provided}}
  %0 = "shop.unpack"(%crate) : (!shop.crate<i8>) -> i8
  return
}

// -----

// expected-error@+1 {{'f32' does not satisfy the constraint}}
func.func private @no_choice_fits(!shop.crate<f32>)

// -----

// expected-error@+1 {{expected dynamic type}}
func.func private @undefined(!shop.barrel)

// -----

func.func @two_faults(%item: i8) {
  // expected-error@+2 {{'operandSegmentSizes' attribute is expected but not provided}}
  // expected-error@+1 {{unexpected number of regions: expected 1 but got 0}}
  "shop.each"(%item) : (i8) -> ()
  return
}

// -----

func.func @regions_share_variables(%item: i8) {
  // expected-note@+1 {{see the operation}}
  "shop.each"(%item) ({
  // expected-error@+1 {{expected 'i8' but got 'f32'}}
  ^bb0(%each: f32):
    llvm.unreachable
  }) {operandSegmentSizes = array<i32: 1, 0>} : (i8) -> ()
  return
}
