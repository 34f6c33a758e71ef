// RUN: pyopt-translate %s --mlir-to-llvmir --split-input-file --verify-diagnostics

llvm.mlir.global @frozen() : i32 {
  %any = llvm.mlir.undef : i32
  // expected-error @+1 {{'llvm.freeze' cannot be part of a global's initializer}}
  %some = llvm.freeze %any : i32
  llvm.return %some : i32
}

// -----

// expected-error @+1 {{LLVM attribute 'cold' does not expect a value, found 'very'}}
llvm.func @valued() attributes {passthrough = [["cold", "very"]]}

// -----

// expected-error @+1 {{LLVM attribute 'alignstack' expects a value}}
llvm.func @bare() attributes {passthrough = ["alignstack"]}

// -----

llvm.func @unknown() {
  // expected-error @+2 {{could not find LLVM intrinsic: "llvm.no.such"}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.no.such"() : () -> ()
  llvm.return
}

// -----

llvm.func @mistyped(%n: i32) {
  // expected-error @+2 {{signature i32 (i32) to overloaded intrinsic "llvm.sqrt" does not match}}
  // expected-error @+1 {{LLVM Translation failed}}
  %root = llvm.call_intrinsic "llvm.sqrt"(%n) : (i32) -> i32
  llvm.return
}

// -----

llvm.comdat @one { llvm.comdat_selector @same any }
// expected-error @+1 {{must be unique even in different comdat regions}}
llvm.comdat @other { llvm.comdat_selector @same largest }

// -----

// expected-error @+1 {{unsupported type in data layout: 'f8E5M2'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f8E5M2 = dense<8> : vector<2xi64>>} {}

// -----

#dangling = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#variable = #llvm.di_global_variable<file = <"a.c" in "">, line = 1, type = #dangling>
// expected-error @+1 {{refers to a recursive node from outside that node}}
llvm.mlir.global @typed() {dbg_exprs = [#llvm.di_global_variable_expression<var = #variable>]} : i32

// -----

llvm.func @name_is_no_text() {
  // expected-error @+2 {{could not find LLVM intrinsic}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.\CB"() : () -> ()
  llvm.return
}
