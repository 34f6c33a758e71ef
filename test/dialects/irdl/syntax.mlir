// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: irdl.dialect @shop {
irdl.dialect @shop {
  // CHECK: irdl.attribute @price {
  irdl.attribute @price {
    // CHECK: %[[AMOUNT:.*]] = irdl.base "#builtin.integer"
    // CHECK: irdl.parameters(amount: %[[AMOUNT]])
    %amount = irdl.base "#builtin.integer"
    irdl.parameters(amount: %amount)
  }
  // CHECK: irdl.type @crate {
  irdl.type @crate {
    // CHECK: %[[BYTE:.*]] = irdl.is i8
    // CHECK: %[[ANY:.*]] = irdl.any
    // CHECK: irdl.any_of(%[[BYTE]], %[[ANY]])
    %byte = irdl.is i8
    %any = irdl.any
    %either = irdl.any_of(%byte, %any)
    irdl.parameters(item: %either)
  }
  // CHECK: irdl.operation @sell {
  irdl.operation @sell {
    // CHECK: irdl.c_pred "true"
    // CHECK: irdl.parametric @shop::@crate<%{{.*}}>
    // CHECK: irdl.all_of(
    // CHECK: irdl.region(%{{.*}}) with size 1
    // CHECK: irdl.operands(crates: variadic %{{.*}}, gift: optional %{{.*}})
    // CHECK: irdl.results(left: %{{.*}})
    // CHECK: irdl.attributes {"price" = %{{.*}}}
    // CHECK: irdl.regions(body: %{{.*}})
    %item = irdl.c_pred "true"
    %crate = irdl.parametric @shop::@crate<%item>
    %both = irdl.all_of(%crate, %item)
    %price = irdl.base @shop::@price
    %body = irdl.region(%item) with size 1
    irdl.operands(crates: variadic %crate, gift: optional %item)
    irdl.results(left: single %both)
    irdl.attributes {"price" = %price}
    irdl.regions(body: %body)
  }
}
