// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{use of undeclared SSA value name}}
"use"(%nowhere) : (i32) -> ()

// -----

// expected-error @below {{expected '}' in attribute dictionary}}
"op"() {a = 1 b} : () -> ()

// -----

// expected-error @below {{expected attribute name}}
"op"() {1} : () -> ()

// -----

// expected-error @below {{expected non-function type}}
func.func private @f(f33)

// -----

// expected-error @below {{expected 'x' in dimension list}}
func.func private @f(tensor<4f32>)

// -----

// expected-error @below {{vector types must have positive constant sizes but got 0}}
func.func private @f(vector<0xf32>)

// -----

// expected-error @below {{expected the number of strides to match the rank}}
func.func private @f(memref<2x2xf32, strided<[1]>>)

// -----

// expected-error @below {{integer constant out of range for attribute}}
"op"() {a = 256 : i8} : () -> ()

// -----

// expected-error @below {{inferred shape of elements literal ([2]) does not match type ([3])}}
"op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @below {{non-affine expression: right operand of mod has to be either a constant or symbolic}}
#map = affine_map<(i, j) -> (i mod j)>

// -----

// expected-error @below {{undefined symbol alias id 'missing'}}
"op"() {a = #missing} : () -> ()

// -----

// expected-error @below {{unknown escape in string literal}}
"op"() {a = "\q"} : () -> ()

// -----

// expected-error @below {{unbalanced '[' character in pretty dialect name}}
"op"() {a = #mine.list<[1>} : () -> ()

// -----

// expected-error @below {{operation defines 1 results but was provided 2 to bind}}
%a, %b = arith.constant 1 : i32

// -----

// expected-error @below {{custom op 'arith.add' is unknown}}
%a = arith.add 1 : i32

// -----

// expected-error @below {{custom op 'arith.cmpi' expected string or keyword containing one of the following enum values}}
%a = arith.cmpi less, %b, %b : i32

// -----

// expected-error @below {{invalid properties {value} for op func.constant: Invalid attribute `value` in property conversion}}
%a = "func.constant"() <{value}> : () -> i32

// -----

// expected-error @below {{reference to an undefined block}}
func.func @f() { cf.br ^nowhere }

// -----

// expected-error @below {{-9223372036854775808 is reserved to mark a dynamic index}}
scf.forall (%i) in (-9223372036854775808) {}

// -----

llvm.func @f() {
  // expected-error @below {{custom op 'llvm.call' invalid kind of attribute specified}}
  llvm.call @f::@inner() : () -> ()
  llvm.return
}

// -----

#file = #llvm.di_file<"a.c" in "/">
// expected-error @below {{redefinition of attribute alias id 'file'}}
#file = #llvm.di_file<"b.c" in "/">

// -----

#loc1 = loc("a.c":1:2)
#loc2 = loc("a.c":3:4)
// expected-error @below {{redefinition of attribute alias id 'loc1'}}
#loc1 = loc("a.c":5:6)
#loc3 = loc("a.c":7:8)
