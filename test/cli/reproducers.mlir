// RUN: not pyopt %s --allow-unregistered-dialect --canonicalize --one-shot-bufferize --cse \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t 2>&1 | filecheck %s --check-prefix=SAID
// RUN: filecheck %s --check-prefix=WHOLE < %t
// RUN: not pyopt %t --allow-unregistered-dialect --run-reproducer 2>&1 | filecheck %s --check-prefix=AGAIN
// SAID:  error: Failures have been detected while processing an MLIR pass pipeline
// SAID:  note: Pipeline failed while executing [`OneShotBufferizePass` on 'builtin.module' operation]: reproducer generated at
// WHOLE: arith.constant
// WHOLE: pipeline: "builtin.module(canonicalize{{.*}}, one-shot-bufferize{{.*}}, cse)",
// WHOLE: disable_threading: false,
// WHOLE: verify_each: true
// AGAIN: error: op was not bufferized

// RUN: not pyopt %s --allow-unregistered-dialect -p 'builtin.module(canonicalize,builtin.module(one-shot-bufferize),cse)' \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t --mlir-pass-pipeline-local-reproducer 2>&1 | filecheck %s --check-prefix=CULPRIT
// RUN: filecheck %s --check-prefix=LOCAL < %t
// RUN: not pyopt %t --allow-unregistered-dialect --run-reproducer 2>&1 | filecheck %s --check-prefix=AGAIN
// CULPRIT:   executing `OneShotBufferizePass` on 'builtin.module' operation: @inner: reproducer
// LOCAL-NOT: arith.constant
// LOCAL:     pipeline: "builtin.module(builtin.module(one-shot-bufferize{{[^)]*}}))",

// RUN: pyopt %s --allow-unregistered-dialect --cse --symbol-dce --mlir-generate-reproducer=%t
// RUN: pyopt %t --allow-unregistered-dialect --run-reproducer --sccp --dump-pass-pipeline 2>&1 | filecheck %s --check-prefix=REPLAYED
// REPLAYED:      cse,
// REPLAYED-NEXT: symbol-dce,
// REPLAYED-NEXT: sccp
// REPLAYED-NOT:  mlir_reproducer

module {
  module @inner {
    func.func @opaque(%t: tensor<2xi32>) -> tensor<2xi32> {
      %unused = arith.constant 0 : i32
      %result = "other.op"(%t) : (tensor<2xi32>) -> tensor<2xi32>
      return %result : tensor<2xi32>
    }
  }
}
