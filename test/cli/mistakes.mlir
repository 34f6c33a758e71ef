// RUN: not pyopt %s 2>&1 | filecheck %s --strict-whitespace
// CHECK:{{^}}{{.*}}mistakes.mlir:22:8: error: custom op 'arith.mull' is unknown
// CHECK-NEXT:{{^}}  %0 = arith.mull %x, %x : i32
// CHECK-NEXT:{{^}}       ^
// CHECK-NEXT:note: did you mean 'arith.mul{{[if]}}'?

// RUN: not pyopt %s --canonicalise 2>&1 | filecheck %s --check-prefix=PASS
// PASS: Unknown command line argument '--canonicalise'. Did you mean '--canonicalize'?
// RUN: not pyopt %s --canonicalize=topdown 2>&1 | filecheck %s --check-prefix=OPTION
// OPTION: no such option topdown for pass 'canonicalize'
// OPTION: did you mean 'top-down'?
// RUN: not pyopt %s --canonicalize=max-iterations=many 2>&1 | filecheck %s --check-prefix=VALUE
// VALUE: invalid value 'many' for option max-iterations of pass 'canonicalize': expected an integer
// RUN: not pyopt %s -p cse 2>&1 | filecheck %s --check-prefix=ANCHOR
// ANCHOR: write 'builtin.module(cse)'
// RUN: not pyopt %s -p "builtin.module(cse" 2>&1 | filecheck %s --check-prefix=UNCLOSED
// UNCLOSED: expected ')'
// RUN: not pyopt %t.absent 2>&1 | filecheck %s --check-prefix=MISSING
// MISSING: cannot open input file

func.func @f(%x: i32) {
  %0 = arith.mull %x, %x : i32
  return
}
