// RUN: pyopt %s --split-input-file --verify-diagnostics

llvm.func @struct_index_must_be_constant(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{expected index 1 indexing a struct to be constant}}
  %q = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i8)>
  llvm.return
}

// -----

llvm.func @member_out_of_range(%s: !llvm.array<2 x i8>) {
  // expected-error @+2 {{position out of bounds: 2}}
  %x = llvm.extractvalue %s[2] : !llvm.array<2 x i8>
  llvm.return
}

// -----

llvm.func @atomic_needs_alignment(%p: !llvm.ptr) {
  // expected-error @below {{expected alignment for atomic access}}
  %x = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @callee(i8, ...)
llvm.func @variadic_call_states_its_type(%x: i8) {
  // expected-error @below {{missing var_callee_type attribute for vararg call}}
  llvm.call @callee(%x, %x) : (i8, i8) -> ()
  llvm.return
}

// -----

// expected-error @below {{"llvm.noalias" attribute attached to non-pointer LLVM type}}
llvm.func @noalias_on_a_number(i32 {llvm.noalias})

// -----

// expected-error @below {{requires an i8 array type of the length equal to that of the string attribute}}
llvm.mlir.global @too_short("abc") : !llvm.array<2 x i8>

// -----

llvm.func @constant_of_another_length() {
  // expected-error @below {{type and attribute have a different number of elements: 3 vs. 2}}
  %c = llvm.mlir.constant(dense<[1, 2]> : tensor<2xi8>) : !llvm.array<3 x i8>
  llvm.return
}

// -----

// expected-error@below {{has a signature with a type that is not an LLVM type}}
"llvm.func"() <{function_type = !llvm.func<void (tuple<>)>, sym_name = "f"}> ({}) : () -> ()

// -----

// expected-error @below {{"llvm.noalias" attribute attached to non-pointer LLVM type}}
func.func private @any_function_has_its_parameters_checked(i32 {llvm.noalias})

// -----

// expected-error @below {{"llvm.readonly" is not a valid result attribute}}
func.func private @argument_attribute_on_result() -> (!llvm.ptr {llvm.readonly})

// -----

// expected-error @below {{alignment attribute is not a power of 2}}
llvm.mlir.global @negative_alignment(0 : i32) {alignment = -8} : i32

// -----

// expected-error @below {{an array of variable expressions}}
llvm.mlir.global @number_as_debug_expression(0 : i32) {dbg_exprs = [1]} : i32

// -----

// expected-error @below {{unknown specifier 'z'}}
module attributes {llvm.data_layout = "e-z8"} {}

// -----

llvm.func @weights_all_zero(%n: i32) {
  // expected-error @below {{branch weights cannot all be zero}}
  llvm.switch %n : i32, ^end [1: ^end] {branch_weights = array<i32: 0, 0>}
^end:
  llvm.return
}

// -----

llvm.func @overflow_of_two_widths(%a: i8, %b: i16) {
  // expected-error @below {{requires the same element type for all operands}}
  %r = "llvm.intr.uadd.with.overflow"(%a, %b) : (i8, i16) -> !llvm.struct<(i8, i1)>
  llvm.return
}

// -----

llvm.func @llround_takes_no_vector(%v: vector<2xf32>) {
  // expected-error @below {{operand #0 must be floating point LLVM type}}
  %r = llvm.intr.llround(%v) : (vector<2xf32>) -> i64
  llvm.return
}

// -----

llvm.func @scalable_atomic(%p: !llvm.ptr, %v: vector<[4]xf16>) {
  // expected-error @below {{'val' must be floating point LLVM type}}
  %r = llvm.atomicrmw fmax %p, %v acquire : !llvm.ptr, vector<[4]xf16>
  llvm.return
}

// -----

llvm.func @bundle_lacks_a_type(%p: !llvm.ptr) {
  // expected-error @below {{expected 2 types for operand bundle operands}}
  llvm.call %p() ["tag"(%p, %p : !llvm.ptr)] : !llvm.ptr, () -> ()
  llvm.return
}

// -----

llvm.func @predicated_sum_of_floats(%v: vector<4xf32>, %m: vector<4xi1>, %n: i32) {
  // expected-error @below {{operand #0 must be LLVM dialect-compatible vector of signless integer}}
  %r = "llvm.intr.vp.add"(%v, %v, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  llvm.return
}

// -----

llvm.func @number_is_caught() attributes {personality = @number_is_caught} {
  %n = llvm.mlir.constant(1 : i32) : i32
  // expected-note @below {{global addresses expected}}
  %cast = llvm.bitcast %n : i32 to f32
  // expected-error @below {{constant clauses expected}}
  %r = llvm.landingpad (catch %cast : f32) : i32
  llvm.return
}

// -----

#routine = #llvm.di_subprogram<name = "call_without_place">
llvm.func @call_without_place() {
  // expected-error @unknown {{must have a debug location}}
  llvm.call @call_without_place() : () -> () loc(unknown)
  llvm.return
} loc(fused<#routine>["a.c":1:1])
