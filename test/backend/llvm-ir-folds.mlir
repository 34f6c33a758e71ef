// RUN: pyopt-translate %s --mlir-to-llvmir | filecheck %s
// RUN: pyopt-run %s -e computed | filecheck %s --check-prefix=RESULT

// CHECK: target datalayout = "e-S128-i64:64-p0:32:32:32:32"
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, !llvm.ptr = dense<32> : vector<3xi64>,
                                                "dlti.endianness" = "little", "dlti.stack_alignment" = 128>} {

// CHECK: @scaled = internal global { double, i64 } { double -2.100000e+01, i64 -3 }
llvm.mlir.global internal @scaled() : !llvm.struct<(f64, i64)> {
  %narrow = llvm.mlir.constant(-3 : i8) : i8
  %seven = llvm.mlir.constant(7) : i64
  %wide = llvm.sext %narrow : i8 to i64
  %product = llvm.mul %wide, %seven : i64
  %real = llvm.sitofp %product : i64 to f64
  %blank = llvm.mlir.poison : !llvm.struct<(f64, i64)>
  %half = llvm.insertvalue %real, %blank[0] : !llvm.struct<(f64, i64)>
  %whole = llvm.insertvalue %wide, %half[1] : !llvm.struct<(f64, i64)>
  llvm.return %whole : !llvm.struct<(f64, i64)>
}

// CHECK: @second = global ptr getelementptr inbounds nuw (i8, ptr @scaled, i32 8)
llvm.mlir.global @second() : !llvm.ptr {
  %base = llvm.mlir.addressof @scaled : !llvm.ptr
  %field = llvm.getelementptr %base[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f64, i64)>
  llvm.return %field : !llvm.ptr
}

// RESULT: -3
llvm.func @computed() -> i64 {
  %slot = llvm.mlir.addressof @second : !llvm.ptr
  %field = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %value = llvm.load %field : !llvm.ptr -> i64
  llvm.return %value : i64
}

// CHECK-LABEL: @size_of_five_pointers(
// CHECK-NEXT:  ret i64 20
llvm.func @size_of_five_pointers() -> i64 {
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[5] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  llvm.return %size : i64
}

// LLVM has no constant for this.
// CHECK-LABEL: @square_of_an_address(
// CHECK-NEXT:  mul i32 ptrtoint (ptr @scaled to i32), ptrtoint (ptr @scaled to i32)
llvm.func @square_of_an_address() -> i32 {
  %address = llvm.mlir.addressof @scaled : !llvm.ptr
  %number = llvm.ptrtoint %address : !llvm.ptr to i32
  %square = llvm.mul %number, %number : i32
  llvm.return %square : i32
}

// CHECK-LABEL: @label_as_number(
// CHECK:       [[BLOCK:[0-9]+]]:
// CHECK-NEXT:  ret i32 ptrtoint (ptr blockaddress(@label_as_number, %[[BLOCK]]) to i32)
llvm.func @label_as_number() -> i32 {
  %address = llvm.blockaddress <function = @label_as_number, tag = <id = 4>> : !llvm.ptr
  %number = llvm.ptrtoint %address : !llvm.ptr to i32
  llvm.br ^tagged
^tagged:
  llvm.blocktag <id = 4>
  llvm.return %number : i32
}
}
