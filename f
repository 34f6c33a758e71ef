module {
  func.func @three(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 {marked} : i32
    %1 = arith.addi %0, %arg0 {marked} : i32
    %2 = arith.addi %1, %arg0 {marked} : i32
    return %2 : i32
  }
  module attributes {transform.with_named_sequence} {
  }
}