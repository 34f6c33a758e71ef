// RUN: pyopt %s --scf-parallel-loop-fusion --mlir-print-local-scope | filecheck %s

func.func private @inspect()

// CHECK-LABEL: @same_element(
// CHECK-SAME: %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]:
// CHECK-NEXT: %[[ALLOC:.*]] = memref.alloc() : memref<8xindex>
// CHECK-NEXT: scf.parallel (%[[ARG3:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: memref.store %[[ARG3]], %[[ALLOC]][%[[ARG3]]] : memref<8xindex>
// CHECK-NEXT: %{{.*}} = memref.load %[[ALLOC]][%[[ARG3]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @same_element(%low: index, %high: index, %step: index) {
  %t = memref.alloc() : memref<8xindex>
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %i, %t[%i] : memref<8xindex>
  }
  scf.parallel (%j) = (%low) to (%high) step (%step) {
    %x = memref.load %t[%j] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: @other_element_stays(
// CHECK-SAME: %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]:
// CHECK-NEXT: %[[ALLOC:.*]] = memref.alloc() : memref<8xindex>
// CHECK-NEXT: scf.parallel (%[[ARG3:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: memref.store %[[ARG3]], %[[ALLOC]][%[[ARG3]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%{{.*}}) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: %{{.*}} = memref.load %[[ALLOC]][%[[LOW]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @other_element_stays(%low: index, %high: index, %step: index) {
  %t = memref.alloc() : memref<8xindex>
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %i, %t[%i] : memref<8xindex>
  }
  scf.parallel (%j) = (%low) to (%high) step (%step) {
    %x = memref.load %t[%low] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: @arguments_may_overlap(
// CHECK-SAME: %[[T:[^:]+]]: {{.*}}, %[[U:[^:]+]]: {{.*}}, %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]:
// CHECK-NEXT: scf.parallel (%[[ARG5:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: memref.store %[[ARG5]], %[[T]][%[[ARG5]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%[[ARG5:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: memref.store %[[ARG5]], %[[U]][%[[ARG5]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @arguments_may_overlap(%t: memref<8xindex>, %u: memref<8xindex>, %low: index, %high: index, %step: index) {
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %i, %t[%i] : memref<8xindex>
  }
  scf.parallel (%j) = (%low) to (%high) step (%step) {
    memref.store %j, %u[%j] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: @call_stays_behind(
// CHECK-SAME: %[[T:[^:]+]]: {{.*}}, %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]:
// CHECK-NEXT: scf.parallel (%[[ARG4:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: memref.store %[[ARG4]], %[[T]][%[[ARG4]]] : memref<8xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%{{.*}}) = (%[[LOW]]) to (%[[HIGH]]) step (%[[STEP]]) {
// CHECK-NEXT: func.call @inspect() : () -> ()
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @call_stays_behind(%t: memref<8xindex>, %low: index, %high: index, %step: index) {
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %i, %t[%i] : memref<8xindex>
  }
  scf.parallel (%j) = (%low) to (%high) step (%step) {
    func.call @inspect() : () -> ()
  }
  return
}
