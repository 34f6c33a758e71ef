// Printing numbers and punctuation.

llvm.mlir.global private constant @text.string("%s\00")

func.func @printString(%value: !llvm.ptr) {
  %format = llvm.mlir.addressof @text.string : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  return
}

llvm.mlir.global private constant @text.signed("%lld\00")

func.func @printI64(%value: i64) {
  %format = llvm.mlir.addressof @text.signed : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  return
}

llvm.mlir.global private constant @text.unsigned("%llu\00")

func.func @printU64(%value: i64) {
  %format = llvm.mlir.addressof @text.unsigned : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  return
}

llvm.mlir.global private constant @text.float("%g\00")

func.func @printF64(%value: f64) {
  %format = llvm.mlir.addressof @text.float : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  return
}

func.func @printF32(%value: f32) {
  %wide = arith.extf %value : f32 to f64
  call @printF64(%wide) : (f64) -> ()
  return
}

func.func @printF16(%bits: i16) {
  %value = arith.bitcast %bits : i16 to f16
  %wide = arith.extf %value : f16 to f32
  call @printF32(%wide) : (f32) -> ()
  return
}

func.func @printBF16(%bits: i16) {
  %value = arith.bitcast %bits : i16 to bf16
  %wide = arith.extf %value : bf16 to f32
  call @printF32(%wide) : (f32) -> ()
  return
}

llvm.mlir.global private constant @text.open("( \00")

func.func @printOpen() {
  %text = llvm.mlir.addressof @text.open : !llvm.ptr
  call @printString(%text) : (!llvm.ptr) -> ()
  return
}

llvm.mlir.global private constant @text.close(" )\00")

func.func @printClose() {
  %text = llvm.mlir.addressof @text.close : !llvm.ptr
  call @printString(%text) : (!llvm.ptr) -> ()
  return
}

llvm.mlir.global private constant @text.comma(", \00")

func.func @printComma() {
  %text = llvm.mlir.addressof @text.comma : !llvm.ptr
  call @printString(%text) : (!llvm.ptr) -> ()
  return
}

llvm.mlir.global private constant @text.newline("\0A\00")

func.func @printNewline() {
  %text = llvm.mlir.addressof @text.newline : !llvm.ptr
  call @printString(%text) : (!llvm.ptr) -> ()
  return
}

llvm.mlir.global private constant @text.flops("%lf GFLOPS\0A\00")

func.func @printFlops(%flops: f64) {
  %stderr = arith.constant 2 : i32
  %billion = arith.constant 1.0e9 : f64
  %giga = arith.divf %flops, %billion : f64
  %format = llvm.mlir.addressof @text.flops : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %giga) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, f64) -> i32
  return
}

func.func private @put(%character: i8) {
  %code = arith.extui %character : i8 to i32
  %written = llvm.call @putchar(%code) : (i32) -> i32
  return
}

// Printing the element at an address. As in C++, an 8-bit integer is a character.

func.func private @element.I8(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i8
  call @put(%value) : (i8) -> ()
  return
}

func.func private @element.I16(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i16
  %wide = arith.extsi %value : i16 to i64
  call @printI64(%wide) : (i64) -> ()
  return
}

func.func private @element.I32(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i32
  %wide = arith.extsi %value : i32 to i64
  call @printI64(%wide) : (i64) -> ()
  return
}

func.func private @element.I64(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i64
  call @printI64(%value) : (i64) -> ()
  return
}

func.func private @element.Ind(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i64
  call @printU64(%value) : (i64) -> ()
  return
}

func.func private @element.F16(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i16
  call @printF16(%value) : (i16) -> ()
  return
}

func.func private @element.BF16(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> i16
  call @printBF16(%value) : (i16) -> ()
  return
}

func.func private @element.F32(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> f32
  call @printF32(%value) : (f32) -> ()
  return
}

func.func private @element.F64(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> f64
  call @printF64(%value) : (f64) -> ()
  return
}

llvm.mlir.global private constant @text.complex("(%g,%g)\00")

func.func private @complex(%real: f64, %imaginary: f64) {
  %format = llvm.mlir.addressof @text.complex : !llvm.ptr
  %count = llvm.call @printf(%format, %real, %imaginary) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, f64, f64) -> i32
  return
}

func.func private @element.C32(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> !llvm.array<2 x f32>
  %first = llvm.extractvalue %value[0] : !llvm.array<2 x f32>
  %second = llvm.extractvalue %value[1] : !llvm.array<2 x f32>
  %real = arith.extf %first : f32 to f64
  %imaginary = arith.extf %second : f32 to f64
  call @complex(%real, %imaginary) : (f64, f64) -> ()
  return
}

func.func private @element.C64(%address: !llvm.ptr) {
  %value = llvm.load %address : !llvm.ptr -> !llvm.array<2 x f64>
  %real = llvm.extractvalue %value[0] : !llvm.array<2 x f64>
  %imaginary = llvm.extractvalue %value[1] : !llvm.array<2 x f64>
  call @complex(%real, %imaginary) : (f64, f64) -> ()
  return
}
