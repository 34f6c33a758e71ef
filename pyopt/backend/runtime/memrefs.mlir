// Memrefs of any rank. A descriptor is the allocated pointer, the aligned pointer, and then 64-bit words:
// the offset, the sizes and the strides. An unranked memref is a rank and a pointer to a descriptor.

func.func private @word(%words: !llvm.ptr, %index: i64) -> i64 {
  %address = llvm.getelementptr %words[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %word = llvm.load %address : !llvm.ptr -> i64
  return %word : i64
}

func.func private @unpack(%unranked: !llvm.ptr) -> (i64, !llvm.ptr) {
  %pair = llvm.load %unranked : !llvm.ptr -> !llvm.struct<(i64, ptr)>
  %rank = llvm.extractvalue %pair[0] : !llvm.struct<(i64, ptr)>
  %descriptor = llvm.extractvalue %pair[1] : !llvm.struct<(i64, ptr)>
  return %rank, %descriptor : i64, !llvm.ptr
}

// The aligned pointer, the offset, and the addresses of the sizes and of the strides.
func.func private @fields(%rank: i64, %descriptor: !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) {
  %head = llvm.load %descriptor : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
  %data = llvm.extractvalue %head[1] : !llvm.struct<(ptr, ptr, i64)>
  %offset = llvm.extractvalue %head[2] : !llvm.struct<(ptr, ptr, i64)>
  %sizes = llvm.getelementptr %descriptor[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, ptr, i64)>
  %strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  return %data, %offset, %sizes, %strides : !llvm.ptr, i64, !llvm.ptr, !llvm.ptr
}

func.func private @advance(%address: !llvm.ptr, %count: i64, %element_size: i64) -> !llvm.ptr {
  %bytes = arith.muli %count, %element_size : i64
  %moved = llvm.getelementptr %address[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %moved : !llvm.ptr
}

// The first element and the length of a memref of one dimension.
func.func private @vector(%descriptor: !llvm.ptr, %element_size: i64) -> (!llvm.ptr, i64) {
  %rank = arith.constant 1 : i64
  %data, %offset, %sizes, %strides = call @fields(%rank, %descriptor)
      : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %first = call @advance(%data, %offset, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %length = llvm.load %sizes : !llvm.ptr -> i64
  return %first, %length : !llvm.ptr, i64
}

// The address of the element or row at this index of the first dimension, and the strides after it.
func.func private @row(%data: !llvm.ptr, %index: i64, %strides: !llvm.ptr, %element_size: i64)
    -> (!llvm.ptr, !llvm.ptr) {
  %stride = llvm.load %strides : !llvm.ptr -> i64
  %count = arith.muli %index, %stride : i64
  %row = call @advance(%data, %count, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %rest = llvm.getelementptr %strides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  return %row, %rest : !llvm.ptr, !llvm.ptr
}

func.func private @copy(%element_size: i64, %rank: i64, %sizes: !llvm.ptr, %source: !llvm.ptr,
                        %source_strides: !llvm.ptr, %target: !llvm.ptr, %target_strides: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_element = arith.cmpi eq, %rank, %zero : i64
  scf.if %is_element {
    "llvm.intr.memmove"(%target, %source, %element_size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  } else {
    %size = llvm.load %sizes : !llvm.ptr -> i64
    %inner_rank = arith.subi %rank, %one : i64
    %inner_sizes = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
    %source_stride = llvm.load %source_strides : !llvm.ptr -> i64
    %target_stride = llvm.load %target_strides : !llvm.ptr -> i64
    %product = arith.muli %source_stride, %target_stride : i64
    %is_last = arith.cmpi eq, %rank, %one : i64
    %is_forward = arith.cmpi eq, %source_stride, %one : i64
    %is_dense = arith.cmpi eq, %product, %one : i64
    %is_contiguous = arith.andi %is_forward, %is_dense : i1
    %is_one_piece = arith.andi %is_last, %is_contiguous : i1
    %bytes = arith.muli %size, %element_size : i64
    %piece = arith.select %is_one_piece, %bytes, %element_size : i64
    %count = arith.select %is_one_piece, %one, %size : i64
    scf.for %index = %zero to %count step %one : i64 {
      %from:2 = func.call @row(%source, %index, %source_strides, %element_size)
          : (!llvm.ptr, i64, !llvm.ptr, i64) -> (!llvm.ptr, !llvm.ptr)
      %to:2 = func.call @row(%target, %index, %target_strides, %element_size)
          : (!llvm.ptr, i64, !llvm.ptr, i64) -> (!llvm.ptr, !llvm.ptr)
      func.call @copy(%piece, %inner_rank, %inner_sizes, %from#0, %from#1, %to#0, %to#1)
          : (i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    }
  }
  return
}

func.func @memrefCopy(%element_size: i64, %source: !llvm.ptr, %target: !llvm.ptr) {
  %rank, %source_descriptor = call @unpack(%source) : (!llvm.ptr) -> (i64, !llvm.ptr)
  %same_rank, %target_descriptor = call @unpack(%target) : (!llvm.ptr) -> (i64, !llvm.ptr)
  %from:4 = call @fields(%rank, %source_descriptor) : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %to:4 = call @fields(%rank, %target_descriptor) : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %first_from = call @advance(%from#0, %from#1, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %first_to = call @advance(%to#0, %to#1, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  call @copy(%element_size, %rank, %from#2, %first_from, %from#3, %first_to, %to#3)
      : (i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  return
}

llvm.mlir.global private constant @text.unranked("Unranked \00")

llvm.mlir.global private constant @text.heading("Memref base\40 = %p rank = %lld offset = %lld sizes = [\00")

llvm.mlir.global private constant @text.strides("] strides = [\00")

llvm.mlir.global private constant @text.data(" data = \0A\00")

func.func private @list(%count: i64, %words: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  scf.for %index = %zero to %count step %one : i64 {
    %is_later = arith.cmpi ne, %index, %zero : i64
    scf.if %is_later {
      func.call @printComma() : () -> ()
    }
    %word = func.call @word(%words, %index) : (!llvm.ptr, i64) -> i64
    func.call @printI64(%word) : (i64) -> ()
  }
  return
}

func.func private @heading(%is_unranked: i1, %rank: i64, %descriptor: !llvm.ptr) {
  %close = arith.constant 93 : i8
  scf.if %is_unranked {
    %unranked = llvm.mlir.addressof @text.unranked : !llvm.ptr
    func.call @printString(%unranked) : (!llvm.ptr) -> ()
  }
  %data, %offset, %sizes, %strides = call @fields(%rank, %descriptor)
      : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %format = llvm.mlir.addressof @text.heading : !llvm.ptr
  %count = llvm.call @printf(%format, %data, %rank, %offset) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, !llvm.ptr, i64, i64) -> i32
  call @list(%rank, %sizes) : (i64, !llvm.ptr) -> ()
  %between = llvm.mlir.addressof @text.strides : !llvm.ptr
  call @printString(%between) : (!llvm.ptr) -> ()
  call @list(%rank, %strides) : (i64, !llvm.ptr) -> ()
  call @put(%close) : (i8) -> ()
  return
}

// Prints the dimensions from %depth on, each row but the first indented by its depth.
func.func private @rows(%print: (!llvm.ptr) -> (), %element_size: i64, %depth: i64, %rank: i64, %data: !llvm.ptr,
                        %sizes: !llvm.ptr, %strides: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %open = arith.constant 91 : i8
  %close = arith.constant 93 : i8
  %space = arith.constant 32 : i8
  %is_element = arith.cmpi eq, %depth, %rank : i64
  scf.if %is_element {
    func.call_indirect %print(%data) : (!llvm.ptr) -> ()
  } else {
    %size = func.call @word(%sizes, %depth) : (!llvm.ptr, i64) -> i64
    %deeper = arith.addi %depth, %one : i64
    %has_rows = arith.cmpi ne, %deeper, %rank : i64
    func.call @put(%open) : (i8) -> ()
    scf.for %index = %zero to %size step %one : i64 {
      %is_later = arith.cmpi ne, %index, %zero : i64
      scf.if %is_later {
        func.call @printComma() : () -> ()
        scf.if %has_rows {
          func.call @printNewline() : () -> ()
        }
        scf.for %column = %zero to %deeper step %one : i64 {
          func.call @put(%space) : (i8) -> ()
        }
      }
      %row:2 = func.call @row(%data, %index, %strides, %element_size)
          : (!llvm.ptr, i64, !llvm.ptr, i64) -> (!llvm.ptr, !llvm.ptr)
      func.call @rows(%print, %element_size, %deeper, %rank, %row#0, %sizes, %row#1)
          : ((!llvm.ptr) -> (), i64, i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    }
    func.call @put(%close) : (i8) -> ()
  }
  return
}

func.func private @memref(%print: (!llvm.ptr) -> (), %element_size: i64, %is_unranked: i1, %rank: i64,
                          %descriptor: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %open = arith.constant 91 : i8
  %close = arith.constant 93 : i8
  call @heading(%is_unranked, %rank, %descriptor) : (i1, i64, !llvm.ptr) -> ()
  %label = llvm.mlir.addressof @text.data : !llvm.ptr
  call @printString(%label) : (!llvm.ptr) -> ()
  %data, %offset, %sizes, %strides = call @fields(%rank, %descriptor)
      : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %first = call @advance(%data, %offset, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %is_scalar = arith.cmpi eq, %rank, %zero : i64
  scf.if %is_scalar {
    func.call @put(%open) : (i8) -> ()
    func.call_indirect %print(%first) : (!llvm.ptr) -> ()
    func.call @put(%close) : (i8) -> ()
  } else {
    func.call @rows(%print, %element_size, %zero, %rank, %first, %sizes, %strides)
        : ((!llvm.ptr) -> (), i64, i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  }
  call @printNewline() : () -> ()
  return
}

func.func private @memref.$Name(%is_unranked: i1, %rank: i64, %descriptor: !llvm.ptr) {
  %print = constant @element.$Name : (!llvm.ptr) -> ()
  %size = arith.constant $size : i64
  call @memref(%print, %size, %is_unranked, %rank, %descriptor) : ((!llvm.ptr) -> (), i64, i1, i64, !llvm.ptr) -> ()
  return
}

func.func @printMemref$Name(%rank: i64, %descriptor: !llvm.ptr) {
  %true = arith.constant true
  call @memref.$Name(%true, %rank, %descriptor) : (i1, i64, !llvm.ptr) -> ()
  return
}

func.func @_mlir_ciface_printMemref$Name(%unranked: !llvm.ptr) {
  %rank, %descriptor = call @unpack(%unranked) : (!llvm.ptr) -> (i64, !llvm.ptr)
  call @printMemref$Name(%rank, %descriptor) : (i64, !llvm.ptr) -> ()
  return
}

func.func @_mlir_ciface_printMemref${rank}d$Name(%descriptor: !llvm.ptr) {
  %false = arith.constant false
  %rank = arith.constant $rank : i64
  call @memref.$Name(%false, %rank, %descriptor) : (i1, i64, !llvm.ptr) -> ()
  return
}

func.func @_mlir_ciface_printMemrefShape$Name(%unranked: !llvm.ptr) {
  %true = arith.constant true
  %rank, %descriptor = call @unpack(%unranked) : (!llvm.ptr) -> (i64, !llvm.ptr)
  call @heading(%true, %rank, %descriptor) : (i1, i64, !llvm.ptr) -> ()
  call @printNewline() : () -> ()
  return
}

llvm.mlir.global private constant @text.quartet("(%g, %g, %g, %g)%.*s\00")

llvm.mlir.global private constant @text.gap(",   \00")

// A row of a 4 x 4 vector, with the first %gap characters of the gap after it.
func.func private @quartet(%matrix: !llvm.ptr, %index: i32, %gap: i32) {
  %address = llvm.getelementptr %matrix[%index] : (!llvm.ptr, i32) -> !llvm.ptr, vector<4xf32>
  %row = llvm.load %address {alignment = 4} : !llvm.ptr -> vector<4xf32>
  %wide = arith.extf %row : vector<4xf32> to vector<4xf64>
  %a, %b, %c, %d = vector.to_elements %wide : vector<4xf64>
  %format = llvm.mlir.addressof @text.quartet : !llvm.ptr
  %after = llvm.mlir.addressof @text.gap : !llvm.ptr
  %count = llvm.call @printf(%format, %a, %b, %c, %d, %gap, %after) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, f64, f64, f64, f64, i32, !llvm.ptr) -> i32
  return
}

func.func private @element.matrix(%address: !llvm.ptr) {
  %open = arith.constant 40 : i8
  %close = arith.constant 41 : i8
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %3 = arith.constant 3 : i32
  %4 = arith.constant 4 : i32
  call @put(%open) : (i8) -> ()
  call @quartet(%address, %0, %4) : (!llvm.ptr, i32, i32) -> ()
  call @quartet(%address, %1, %4) : (!llvm.ptr, i32, i32) -> ()
  call @quartet(%address, %2, %3) : (!llvm.ptr, i32, i32) -> ()
  call @quartet(%address, %3, %0) : (!llvm.ptr, i32, i32) -> ()
  call @put(%close) : (i8) -> ()
  return
}

func.func @_mlir_ciface_printMemrefVector4x4xf32(%descriptor: !llvm.ptr) {
  %false = arith.constant false
  %rank = arith.constant 2 : i64
  %size = arith.constant 64 : i64
  %print = constant @element.matrix : (!llvm.ptr) -> ()
  call @memref(%print, %size, %false, %rank, %descriptor) : ((!llvm.ptr) -> (), i64, i1, i64, !llvm.ptr) -> ()
  return
}
