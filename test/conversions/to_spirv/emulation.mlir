// RUN: pyopt %s --convert-arith-to-spirv | filecheck %s --check-prefix=WIDE-SUM
// RUN: not pyopt %s --convert-arith-to-spirv=emulate-lt-32-bit-scalar-types=false 2>&1 | filecheck %s --check-prefix=NO-SUM
// RUN: pyopt %s --convert-arith-to-spirv=emulate-unsupported-float-types=false | filecheck %s --check-prefix=WIDE-SUM
// RUN: pyopt %s --convert-func-to-spirv | filecheck %s --check-prefixes=WIDE,BITS
// RUN: pyopt %s --convert-func-to-spirv=emulate-lt-32-bit-scalar-types=false | filecheck %s --check-prefix=NARROW
// RUN: pyopt %s --convert-func-to-spirv=emulate-unsupported-float-types=false | filecheck %s --check-prefixes=WIDE,FLOAT
// RUN: pyopt %s --convert-tensor-to-spirv=emulate-lt-32-bit-scalar-types=false | filecheck %s --check-prefix=NARROW
// RUN: pyopt %s --convert-tensor-to-spirv=emulate-unsupported-float-types=false | filecheck %s --check-prefixes=WIDE,FLOAT
// RUN: pyopt %s --convert-cf-to-spirv='emulate-lt-32-bit-scalar-types=false emulate-unsupported-float-types=false' | filecheck %s --check-prefix=NARROW-JUMP
// RUN: pyopt %s --convert-cf-to-spirv=emulate-unsupported-float-types=false | filecheck %s --check-prefixes=WIDE-JUMP,FLOAT-JUMP

// WIDE:        spirv.func @short(%arg0: i32)
// NARROW:      func.func @short(%arg0: i16)
// WIDE-SUM:    spirv.IAdd {{.*}} : i32
// NO-SUM:      failed to legalize operation 'arith.addi'
// WIDE-JUMP:   spirv.Branch ^bb1(%{{.*}} : i32)
// NARROW-JUMP: cf.br ^bb1(%{{.*}} : i16)
func.func @short(%n: i16) {
  %twice = arith.addi %n, %n : i16
  cf.br ^next(%twice : i16)
^next(%last: i16):
  return
}

// BITS:        spirv.func @tiny(%arg0: i8)
// FLOAT:       func @tiny(%arg0: f8E5M2)
// FLOAT-JUMP:  cf.br ^bb1(%{{.*}} : f8E5M2)
func.func @tiny(%x: f8E5M2) {
  cf.br ^next(%x : f8E5M2)
^next(%last: f8E5M2):
  return
}
