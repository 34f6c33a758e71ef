// RUN: pyopt %s --split-input-file --affine-loop-fusion 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=WARN < %t
// RUN: pyopt %s --split-input-file --affine-loop-fusion='mode=producer fast-mem-space=3 local-buf-threshold=1' | filecheck %s --check-prefix=FAST

// CHECK-LABEL: @passes_one_element
// CHECK:       %[[CELL:.*]] = memref.alloc() : memref<1xi8>
// CHECK-NEXT:  affine.for
// CHECK-NEXT:    affine.store %{{.*}}, %[[CELL]][0]
// CHECK-NEXT:    affine.load %[[CELL]][0]
// FAST-LABEL:  @passes_one_element
// FAST:        memref<1xi8, 3>
func.func @passes_one_element(%x: i8, %out: memref<9xi8>) {
  %between = memref.alloc() : memref<9xi8>
  affine.for %i = 0 to 9 {
    affine.store %x, %between[%i] : memref<9xi8>
  }
  affine.for %i = 0 to 9 {
    %0 = affine.load %between[%i] : memref<9xi8>
    affine.store %0, %out[%i] : memref<9xi8>
  }
  return
}

// -----

// CHECK-LABEL: @siblings
// CHECK:       affine.for
// CHECK-NOT:   affine.for
// FAST-LABEL:  @siblings
// FAST-COUNT-2: affine.for
func.func @siblings(%in: memref<9xi8>, %a: memref<9xi8>, %b: memref<9xi8>) {
  affine.for %i = 0 to 9 {
    %0 = affine.load %in[%i] : memref<9xi8>
    affine.store %0, %a[%i] : memref<9xi8>
  }
  affine.for %i = 0 to 9 {
    %0 = affine.load %in[%i] : memref<9xi8>
    affine.store %0, %b[%i] : memref<9xi8>
  }
  return
}

// -----

// CHECK-LABEL: @overwrites_what_is_still_read
// CHECK-COUNT-2: affine.for
// WARN: warning: 'affine.for' op is not fused, since that could change the order of two accesses
// WARN: note: one is this read by 'affine.load'
// WARN: note: the other is this write by 'affine.store'
func.func @overwrites_what_is_still_read(%scale: memref<9xi8>, %between: memref<9xi8>) {
  affine.for %i = 0 to 9 {
    %0 = affine.load %scale[1] : memref<9xi8>
    affine.store %0, %between[%i] : memref<9xi8>
  }
  affine.for %i = 0 to 9 {
    %0 = affine.load %between[%i] : memref<9xi8>
    affine.store %0, %scale[%i] : memref<9xi8>
  }
  return
}

// -----

// CHECK-LABEL: @another_name
// CHECK-COUNT-2: affine.for
// WARN: is not fused
func.func @another_name(%in: memref<9xi8>, %between: memref<9xi8>) {
  %same = memref.cast %in : memref<9xi8> to memref<?xi8>
  affine.for %i = 0 to 9 {
    %0 = affine.load %in[8 - %i] : memref<9xi8>
    affine.store %0, %between[%i] : memref<9xi8>
  }
  affine.for %i = 0 to 9 {
    %0 = affine.load %between[%i] : memref<9xi8>
    affine.store %0, %same[%i] : memref<?xi8>
  }
  return
}

// -----

memref.global "private" @setting : memref<i8> = dense<1>
func.func private @change_setting(%x: i8) {
  %setting = memref.get_global @setting : memref<i8>
  affine.store %x, %setting[] : memref<i8>
  return
}

// CHECK-LABEL: @call_between
// CHECK:       affine.for
// CHECK:       call @change_setting
// CHECK:       affine.for
// WARN: note: the other is this write by 'func.call'
func.func @call_between(%x: i8, %out: memref<9xi8>) {
  %setting = memref.get_global @setting : memref<i8>
  %between = memref.alloc() : memref<9xi8>
  affine.for %i = 0 to 9 {
    %0 = affine.load %setting[] : memref<i8>
    affine.store %0, %between[%i] : memref<9xi8>
  }
  call @change_setting(%x) : (i8) -> ()
  affine.for %i = 0 to 9 {
    %0 = affine.load %between[%i] : memref<9xi8>
    affine.store %0, %out[%i] : memref<9xi8>
  }
  return
}
