// What the runtime takes from the C library, and thin wrappers around it.

llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32

llvm.func @putchar(i32) -> i32

llvm.func @malloc(!size) -> !llvm.ptr

llvm.func @aligned_alloc(!size, !size) -> !llvm.ptr

llvm.func @free(!llvm.ptr)

llvm.func @qsort(!llvm.ptr, !size, !size, !llvm.ptr)

llvm.func @timespec_get(!llvm.ptr, i32) -> i32

func.func private @as_size(%count: i64) -> !size {
  %index = arith.index_cast %count : i64 to index
  %size = arith.index_cast %index : index to !size
  return %size : !size
}

func.func private @from_size(%size: !size) -> i64 {
  %index = arith.index_castui %size : !size to index
  %count = arith.index_castui %index : index to i64
  return %count : i64
}

func.func @mlirAlloc(%count: i64) -> !llvm.ptr {
  %size = call @as_size(%count) : (i64) -> !size
  %memory = llvm.call @malloc(%size) : (!size) -> !llvm.ptr
  return %memory : !llvm.ptr
}

func.func @mlirAlignedAlloc(%alignment: i64, %size: i64) -> !llvm.ptr {
  %units = arith.ceildivui %size, %alignment : i64
  %rounded = arith.muli %units, %alignment : i64
  %boundary = call @as_size(%alignment) : (i64) -> !size
  %bytes = call @as_size(%rounded) : (i64) -> !size
  %memory = llvm.call @aligned_alloc(%boundary, %bytes) : (!size, !size) -> !llvm.ptr
  return %memory : !llvm.ptr
}

func.func @mlirFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  return
}

func.func @mlirAlignedFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  return
}

func.func @nanoTime() -> i64 {
  %one = arith.constant 1 : i32
  %billion = arith.constant 1000000000 : i64
  %slot = llvm.alloca %one x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %base = llvm.call @timespec_get(%slot, %one) : (!llvm.ptr, i32) -> i32
  %time = llvm.load %slot : !llvm.ptr -> !llvm.array<2 x !size>
  %first = llvm.extractvalue %time[0] : !llvm.array<2 x !size>
  %second = llvm.extractvalue %time[1] : !llvm.array<2 x !size>
  %seconds = call @from_size(%first) : (!size) -> i64
  %rest = call @from_size(%second) : (!size) -> i64
  %whole = arith.muli %seconds, %billion : i64
  %total = arith.addi %whole, %rest : i64
  return %total : i64
}

func.func @_mlir_ciface_nanoTime() -> i64 {
  %time = call @nanoTime() : () -> i64
  return %time : i64
}

func.func @rtclock() -> f64 {
  %billion = arith.constant 1.0e9 : f64
  %nanoseconds = call @nanoTime() : () -> i64
  %time = arith.sitofp %nanoseconds : i64 to f64
  %seconds = arith.divf %time, %billion : f64
  return %seconds : f64
}
