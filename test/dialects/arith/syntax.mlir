// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @integers(%arg0: i32, %arg1: i32, %arg2: vector<2xi8>, %arg3: index) {
    %0 = arith.andi %arg0, %arg1 : i32
    %1 = arith.ori %arg0, %arg1 : i32
    %2 = arith.xori %arg0, %arg1 : i32
    %3 = arith.minsi %arg0, %arg1 : i32
    %4 = arith.maxsi %arg0, %arg1 : i32
    %5 = arith.minui %arg0, %arg1 : i32
    %6 = arith.maxui %arg0, %arg1 : i32
    %7 = arith.remsi %arg0, %arg1 : i32
    %8 = arith.remui %arg0, %arg1 : i32
    %9 = arith.ceildivsi %arg0, %arg1 : i32
    %10 = arith.ceildivui %arg0, %arg1 : i32
    %11 = arith.floordivsi %arg0, %arg1 : i32
    %12 = arith.addi %arg0, %arg1 overflow<nsw, nuw> : i32
    %13 = arith.subi %arg0, %arg1 overflow<nsw, nuw> : i32
    %14 = arith.muli %arg0, %arg1 overflow<nsw, nuw> : i32
    %15 = arith.shli %arg0, %arg1 overflow<nsw, nuw> : i32
    %16 = arith.shrsi %arg2, %arg2 exact : vector<2xi8>
    %17 = arith.shrui %arg2, %arg2 exact : vector<2xi8>
    %18 = arith.divsi %arg2, %arg2 exact : vector<2xi8>
    %19 = arith.divui %arg2, %arg2 exact : vector<2xi8>
    %low, %high = arith.mulsi_extended %arg0, %arg1 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg1 : i32
    %sum, %overflow = arith.addui_extended %arg2, %arg2 : vector<2xi8>, vector<2xi1>
    %20 = arith.index_castui %arg3 : index to i16
    %21 = arith.uitofp %arg2 : vector<2xi8> to vector<2xf16>
    return
  }
  func.func @floats(%arg0: f32, %arg1: f32, %arg2: f4E2M1FN, %arg3: f8E8M0FNU) {
    %0 = arith.maximumf %arg0, %arg1 : f32
    %1 = arith.minimumf %arg0, %arg1 : f32
    %2 = arith.maxnumf %arg0, %arg1 : f32
    %3 = arith.minnumf %arg0, %arg1 : f32
    %4 = arith.remf %arg0, %arg1 fastmath<nnan,ninf> : f32
    %5 = arith.scaling_extf %arg2, %arg3 : f4E2M1FN, f8E8M0FNU to f32
    %6 = arith.scaling_truncf %arg0, %arg3 toward_zero : f32, f8E8M0FNU to f4E2M1FN
    return
  }
}

