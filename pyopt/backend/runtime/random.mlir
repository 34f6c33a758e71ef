// Random numbers. A seed gives the numbers that it gives under mlir-runner with GCC's C++ library: those of
// Matsumoto and Nishimura's MT19937, brought into range by Lemire's multiplication.
// A generator is 624 words, and then the place of the next one to use.

func.func private @state(%generator: !llvm.ptr, %index: i32) -> !llvm.ptr {
  %address = llvm.getelementptr %generator[%index] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  return %address : !llvm.ptr
}

// x ^ (x >> shift)
func.func private @mix_down(%x: i32, %shift: i32) -> i32 {
  %shifted = arith.shrui %x, %shift : i32
  %mixed = arith.xori %x, %shifted : i32
  return %mixed : i32
}

// x ^ (x << shift & mask)
func.func private @mix_up(%x: i32, %shift: i32, %mask: i32) -> i32 {
  %shifted = arith.shli %x, %shift : i32
  %masked = arith.andi %shifted, %mask : i32
  %mixed = arith.xori %x, %masked : i32
  return %mixed : i32
}

func.func @rtsrand(%seed: i64) -> !llvm.ptr {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %thirty = arith.constant 30 : i32
  %length = arith.constant 624 : i32
  %factor = arith.constant 1812433253 : i32
  %bytes = arith.constant 2500 : i64
  %generator = call @mlirAlloc(%bytes) : (i64) -> !llvm.ptr
  %first = arith.trunci %seed : i64 to i32
  %unused = scf.for %index = %zero to %length step %one iter_args(%word = %first) -> i32 : i32 {
    %address = func.call @state(%generator, %index) : (!llvm.ptr, i32) -> !llvm.ptr
    llvm.store %word, %address : i32, !llvm.ptr
    %mixed = func.call @mix_down(%word, %thirty) : (i32, i32) -> i32
    %scaled = arith.muli %mixed, %factor : i32
    %count = arith.addi %index, %one : i32
    %next = arith.addi %scaled, %count : i32
    scf.yield %next : i32
  }
  %place = call @state(%generator, %length) : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.store %zero, %place : i32, !llvm.ptr
  return %generator : !llvm.ptr
}

func.func @rtdrand(%generator: !llvm.ptr) {
  llvm.call @free(%generator) : (!llvm.ptr) -> ()
  return
}

func.func private @word_after(%generator: !llvm.ptr, %index: i32, %distance: i32) -> (i32, i32) {
  %length = arith.constant 624 : i32
  %beyond = arith.addi %index, %distance : i32
  %wrapped = arith.remui %beyond, %length : i32
  %address = call @state(%generator, %wrapped) : (!llvm.ptr, i32) -> !llvm.ptr
  %word = llvm.load %address : !llvm.ptr -> i32
  return %wrapped, %word : i32, i32
}

// 32 random bits. One word of the state is renewed, and then tempered.
func.func private @draw(%generator: !llvm.ptr) -> i64 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %middle = arith.constant 397 : i32
  %length = arith.constant 624 : i32
  %top_bit = arith.constant 0x80000000 : i32
  %other_bits = arith.constant 0x7FFFFFFF : i32
  %twist = arith.constant 0x9908B0DF : i32
  %place = call @state(%generator, %length) : (!llvm.ptr, i32) -> !llvm.ptr
  %index = llvm.load %place : !llvm.ptr -> i32
  %this:2 = call @word_after(%generator, %index, %zero) : (!llvm.ptr, i32, i32) -> (i32, i32)
  %next:2 = call @word_after(%generator, %index, %one) : (!llvm.ptr, i32, i32) -> (i32, i32)
  %far:2 = call @word_after(%generator, %index, %middle) : (!llvm.ptr, i32, i32) -> (i32, i32)
  %upper = arith.andi %this#1, %top_bit : i32
  %lower = arith.andi %next#1, %other_bits : i32
  %joined = arith.ori %upper, %lower : i32
  %halved = arith.shrui %joined, %one : i32
  %is_odd = arith.trunci %joined : i32 to i1
  %term = arith.select %is_odd, %twist, %zero : i32
  %twisted = arith.xori %halved, %term : i32
  %renewed = arith.xori %far#1, %twisted : i32
  %address = call @state(%generator, %index) : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.store %renewed, %address : i32, !llvm.ptr
  llvm.store %next#0, %place : i32, !llvm.ptr
  %u = arith.constant 11 : i32
  %s = arith.constant 7 : i32
  %b = arith.constant 0x9D2C5680 : i32
  %t = arith.constant 15 : i32
  %c = arith.constant 0xEFC60000 : i32
  %l = arith.constant 18 : i32
  %1 = call @mix_down(%renewed, %u) : (i32, i32) -> i32
  %2 = call @mix_up(%1, %s, %b) : (i32, i32, i32) -> i32
  %3 = call @mix_up(%2, %t, %c) : (i32, i32, i32) -> i32
  %4 = call @mix_down(%3, %l) : (i32, i32) -> i32
  %bits = arith.extui %4 : i32 to i64
  return %bits : i64
}

// From 0 up to and including %most. Draws that would favour some numbers are thrown away.
func.func @rtrand(%generator: !llvm.ptr, %most: i64) -> i64 {
  %one = arith.constant 1 : i64
  %word_bits = arith.constant 32 : i64
  %low_word = arith.constant 0xFFFFFFFF : i64
  %is_narrow = arith.cmpi ule, %most, %low_word : i64
  cf.cond_br %is_narrow, ^one_word, ^two_words
^one_word:
  %count = arith.addi %most, %one : i64
  %all_draws = arith.addi %low_word, %one : i64
  %surplus = arith.remui %all_draws, %count : i64
  %bits = call @draw(%generator) : (!llvm.ptr) -> i64
  %product = arith.muli %bits, %count : i64
  %fraction = arith.andi %product, %low_word : i64
  %whole = arith.shrui %product, %word_bits : i64
  %is_fair = arith.cmpi uge, %fraction, %surplus : i64
  cf.cond_br %is_fair, ^done(%whole : i64), ^one_word
^two_words:
  %most_high = arith.shrui %most, %word_bits : i64
  %high = call @rtrand(%generator, %most_high) : (!llvm.ptr, i64) -> i64
  %low = call @draw(%generator) : (!llvm.ptr) -> i64
  %raised = arith.shli %high, %word_bits : i64
  %both = arith.ori %raised, %low : i64
  %fits = arith.cmpi ule, %both, %most : i64
  cf.cond_br %fits, ^done(%both : i64), ^two_words
^done(%number: i64):
  return %number : i64
}

// The number %index comes into the permutation at %place, and what was there goes to the end.
func.func private @enter(%numbers: !llvm.ptr, %index: i64, %place: i64) {
  %end = llvm.getelementptr %numbers[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %chosen = llvm.getelementptr %numbers[%place] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %index, %end : i64, !llvm.ptr
  %displaced = llvm.load %chosen : !llvm.ptr -> i64
  llvm.store %displaced, %end : i64, !llvm.ptr
  llvm.store %index, %chosen : i64, !llvm.ptr
  return
}

// Fills a vector with a permutation of its indices. In a short one, each draw places two of them.
func.func @_mlir_ciface_shuffle(%descriptor: !llvm.ptr, %generator: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %element_size = arith.constant 8 : i64
  %longest_short = arith.constant 65535 : i64
  %numbers, %length = call @vector(%descriptor, %element_size) : (!llvm.ptr, i64) -> (!llvm.ptr, i64)
  %is_short = arith.cmpi ule, %length, %longest_short : i64
  %odd = arith.andi %length, %one : i64
  %before_pairs = arith.subi %two, %odd : i64
  %wanted_singles = arith.select %is_short, %before_pairs, %length : i64
  %singles = arith.minui %wanted_singles, %length : i64
  scf.for %index = %zero to %singles step %one : i64 {
    %has_choice = arith.cmpi ne, %index, %zero : i64
    %place = scf.if %has_choice -> i64 {
      %drawn = func.call @rtrand(%generator, %index) : (!llvm.ptr, i64) -> i64
      scf.yield %drawn : i64
    } else {
      scf.yield %zero : i64
    }
    func.call @enter(%numbers, %index, %place) : (!llvm.ptr, i64, i64) -> ()
  }
  scf.for %index = %singles to %length step %two : i64 {
    %next = arith.addi %index, %one : i64
    %places = arith.addi %index, %two : i64
    %pairs = arith.muli %next, %places : i64
    %last_pair = arith.subi %pairs, %one : i64
    %pair = func.call @rtrand(%generator, %last_pair) : (!llvm.ptr, i64) -> i64
    %first = arith.divui %pair, %places : i64
    %second = arith.remui %pair, %places : i64
    func.call @enter(%numbers, %index, %first) : (!llvm.ptr, i64, i64) -> ()
    func.call @enter(%numbers, %next, %second) : (!llvm.ptr, i64, i64) -> ()
  }
  return
}
