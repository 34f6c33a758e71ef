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
