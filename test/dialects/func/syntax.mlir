// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func private @pair(i32 {demo.note}) -> (i32, f32 {demo.unit = "m"})
  func.func @through_a_value(%arg0: i32) {
    %f = constant @pair : (i32) -> (i32, f32)
    %0:2 = call_indirect %f(%arg0) : (i32) -> (i32, f32)
    return
  }
}

