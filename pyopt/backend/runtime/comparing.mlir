// Comparing and sorting the elements of memrefs.

// For I8 I16 I32 I64 Ind F16 BF16
func.func private @same.$Name(%actual: !llvm.ptr, %expected: !llvm.ptr) -> i1 {
  %first = llvm.load %actual : !llvm.ptr -> i$bits
  %second = llvm.load %expected : !llvm.ptr -> i$bits
  %same = arith.cmpi eq, %first, %second : i$bits
  return %same : i1
}

// For F32 F64
func.func private @same.$Name(%actual: !llvm.ptr, %expected: !llvm.ptr) -> i1 {
  %first = llvm.load %actual : !llvm.ptr -> $type
  %second = llvm.load %expected : !llvm.ptr -> $type
  %tolerance = arith.constant $tolerance : $type
  %difference = arith.subf %first, %second : $type
  %error = math.absf %difference : $type
  %magnitude = math.absf %second : $type
  %allowed = arith.mulf %tolerance, %magnitude : $type
  %is_close = arith.cmpf ole, %error, %allowed : $type
  %is_finite = math.isfinite %second : $type
  %same = arith.andi %is_close, %is_finite : i1
  return %same : i1
}

// For C32 C64
func.func private @same.$Name(%actual: !llvm.ptr, %expected: !llvm.ptr) -> i1 {
  %first = llvm.load %actual {alignment = 4} : !llvm.ptr -> vector<2x$type>
  %second = llvm.load %expected {alignment = 4} : !llvm.ptr -> vector<2x$type>
  %parts = arith.cmpf oeq, %first, %second : vector<2x$type>
  %same = "llvm.intr.vector.reduce.and"(%parts) : (vector<2xi1>) -> i1
  return %same : i1
}

// Writing an element to standard error.

// For I8 I16 I32 I64 Ind
func.func private @show.$Name(%address: !llvm.ptr) {
  %stderr = arith.constant 2 : i32
  %value = llvm.load %address : !llvm.ptr -> $type
  %wide = $widen %value : $type to i64
  %format = llvm.mlir.addressof @text.signed : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %wide) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, i64) -> i32
  return
}

// For F16 BF16 F32 F64
func.func private @show.$Name(%address: !llvm.ptr) {
  %stderr = arith.constant 2 : i32
  %value = llvm.load %address : !llvm.ptr -> $type
  %wide = $widen %value : $type to f64
  %format = llvm.mlir.addressof @text.float : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %wide) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, f64) -> i32
  return
}

// For C32 C64
func.func private @show.$Name(%address: !llvm.ptr) {
  %stderr = arith.constant 2 : i32
  %value = llvm.load %address : !llvm.ptr -> !llvm.array<2 x $type>
  %first = llvm.extractvalue %value[0] : !llvm.array<2 x $type>
  %second = llvm.extractvalue %value[1] : !llvm.array<2 x $type>
  %real = $widen %first : $type to f64
  %imaginary = $widen %second : $type to f64
  %format = llvm.mlir.addressof @text.complex : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %real, %imaginary) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, f64, f64) -> i32
  return
}

llvm.mlir.global private constant @text.unequal(" != \00")

llvm.mlir.global private constant @text.offset(" offset = %lld\0A\00")

llvm.mlir.global private constant @text.layouts("the memrefs differ in rank, offset, sizes or strides\0A\00")

func.func private @complain(%format: !llvm.ptr, %number: i64) {
  %stderr = arith.constant 2 : i32
  %count = llvm.call @dprintf(%stderr, %format, %number) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, i64) -> i32
  return
}

// Adds the elements that differ to %errors, and shows the first ten.
func.func private @differences.$Name(%errors: i64, %actual: !llvm.ptr, %expected: !llvm.ptr, %offset: i64, %rank: i64,
                                     %sizes: !llvm.ptr, %strides: !llvm.ptr) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %ten = arith.constant 10 : i64
  %element_size = arith.constant $size : i64
  %is_element = arith.cmpi eq, %rank, %zero : i64
  cf.cond_br %is_element, ^element, ^rows
^rows:
  %size = llvm.load %sizes : !llvm.ptr -> i64
  %stride = llvm.load %strides : !llvm.ptr -> i64
  %inner_rank = arith.subi %rank, %one : i64
  %inner_sizes = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %inner_strides = llvm.getelementptr %strides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %total = scf.for %index = %zero to %size step %one iter_args(%so_far = %errors) -> i64 : i64 {
    %distance = arith.muli %index, %stride : i64
    %row = arith.addi %offset, %distance : i64
    %more = func.call @differences.$Name(%so_far, %actual, %expected, %row, %inner_rank, %inner_sizes, %inner_strides)
        : (i64, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr, !llvm.ptr) -> i64
    scf.yield %more : i64
  }
  return %total : i64
^element:
  %first = call @advance(%actual, %offset, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %second = call @advance(%expected, %offset, %element_size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %same = call @same.$Name(%first, %second) : (!llvm.ptr, !llvm.ptr) -> i1
  cf.cond_br %same, ^same, ^different
^same:
  return %errors : i64
^different:
  %is_early = arith.cmpi slt, %errors, %ten : i64
  scf.if %is_early {
    %between = llvm.mlir.addressof @text.unequal : !llvm.ptr
    %after = llvm.mlir.addressof @text.offset : !llvm.ptr
    func.call @show.$Name(%first) : (!llvm.ptr) -> ()
    func.call @complain(%between, %zero) : (!llvm.ptr, i64) -> ()
    func.call @show.$Name(%second) : (!llvm.ptr) -> ()
    func.call @complain(%after, %offset) : (!llvm.ptr, i64) -> ()
  }
  %one_more = arith.addi %errors, %one : i64
  return %one_more : i64
}

// The number of elements that differ, or -1 if the layouts do.
func.func @verifyMemRef$Name(%rank: i64, %actual: !llvm.ptr, %expected: !llvm.ptr) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first:4 = call @fields(%rank, %actual) : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %second:4 = call @fields(%rank, %expected) : (i64, !llvm.ptr) -> (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr)
  %same_offset = arith.cmpi eq, %first#1, %second#1 : i64
  %words = arith.addi %rank, %rank : i64
  %same_layout = scf.for %index = %zero to %words step %one iter_args(%so_far = %same_offset) -> i1 : i64 {
    %this = func.call @word(%first#2, %index) : (!llvm.ptr, i64) -> i64
    %that = func.call @word(%second#2, %index) : (!llvm.ptr, i64) -> i64
    %same_word = arith.cmpi eq, %this, %that : i64
    %same = arith.andi %so_far, %same_word : i1
    scf.yield %same : i1
  }
  %errors = scf.if %same_layout -> i64 {
    %count = func.call @differences.$Name(%zero, %first#0, %second#0, %first#1, %rank, %first#2, %first#3)
        : (i64, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr, !llvm.ptr) -> i64
    scf.yield %count : i64
  } else {
    %refusal = func.call @refuse_layouts() : () -> i64
    scf.yield %refusal : i64
  }
  return %errors : i64
}

func.func private @refuse_layouts() -> i64 {
  %refusal = arith.constant -1 : i64
  %text = llvm.mlir.addressof @text.layouts : !llvm.ptr
  call @complain(%text, %refusal) : (!llvm.ptr, i64) -> ()
  return %refusal : i64
}

func.func @_mlir_ciface_verifyMemRef$Name(%actual: !llvm.ptr, %expected: !llvm.ptr) -> i64 {
  %rank, %first = call @unpack(%actual) : (!llvm.ptr) -> (i64, !llvm.ptr)
  %other_rank, %second = call @unpack(%expected) : (!llvm.ptr) -> (i64, !llvm.ptr)
  %same_rank = arith.cmpi eq, %rank, %other_rank : i64
  %errors = scf.if %same_rank -> i64 {
    %count = func.call @verifyMemRef$Name(%rank, %first, %second) : (i64, !llvm.ptr, !llvm.ptr) -> i64
    scf.yield %count : i64
  } else {
    %refusal = func.call @refuse_layouts() : () -> i64
    scf.yield %refusal : i64
  }
  return %errors : i64
}

// For I64 F32 F64
llvm.func @order.$Name(%left: !llvm.ptr, %right: !llvm.ptr) -> i32 {
  %first = llvm.load %left : !llvm.ptr -> $type
  %second = llvm.load %right : !llvm.ptr -> $type
  %is_before = $less, %first, %second : $type
  %is_after = $less, %second, %first : $type
  %before = arith.extui %is_before : i1 to i32
  %after = arith.extui %is_after : i1 to i32
  %order = arith.subi %after, %before : i32
  llvm.return %order : i32
}

// For I64 F32 F64
func.func @_mlir_ciface_stdSort$Name(%count: i64, %descriptor: !llvm.ptr) {
  %element_size = arith.constant $size : i64
  %first, %length = call @vector(%descriptor, %element_size) : (!llvm.ptr, i64) -> (!llvm.ptr, i64)
  %order = llvm.mlir.addressof @order.$Name : !llvm.ptr
  %each = arith.constant $size : !size
  %many = call @as_size(%count) : (i64) -> !size
  llvm.call @qsort(%first, %many, %each, %order) : (!llvm.ptr, !size, !size, !llvm.ptr) -> ()
  return
}
