// RUN: pyopt %s --affine-data-copy-generate | filecheck %s --check-prefix=COPY
// RUN: pyopt %s --affine-data-copy-generate='generate-dma skip-non-unit-stride-loops' --affine-pipeline-data-transfer | filecheck %s --check-prefix=DMA

func.func private @use(i8)
func.func private @change(memref<64xi8>)

// COPY-LABEL: @rows
// COPY:       %[[FAST:.*]] = memref.alloc() : memref<64xi8, 1>
// COPY:       affine.store %{{.*}}, %[[FAST]]
// COPY:       step 8
// COPY:       affine.load %[[FAST]]
// DMA-LABEL: @rows
// DMA:       memref.alloc() : memref<2x8xi8, 1>
// DMA:       affine.dma_start
// DMA-NEXT:  affine.for %{{.*}} = 8 to 64 step 8
// DMA:       affine.dma_start
// DMA:       affine.dma_wait
func.func @rows(%m: memref<64xi8>) {
  affine.for %row = 0 to 64 step 8 {
    affine.for %i = 0 to 8 {
      %0 = affine.load %m[%row + %i] : memref<64xi8>
      func.call @use(%0) : (i8) -> ()
    }
  }
  return
}

// The elements in between must keep their values.
// COPY-LABEL: @every_other
// COPY:       affine.load %arg0
// COPY:       affine.store %arg1
// COPY:       affine.store %{{.*}}, %arg0
func.func @every_other(%m: memref<64xi8>, %x: i8) {
  affine.for %i = 0 to 32 {
    affine.store %x, %m[%i * 2] : memref<64xi8>
  }
  return
}

// COPY-LABEL: @callee_writes_it
// COPY-NOT:   memref.alloc
func.func @callee_writes_it(%m: memref<64xi8>) {
  affine.for %i = 0 to 64 {
    %0 = affine.load %m[%i] : memref<64xi8>
    func.call @change(%m) : (memref<64xi8>) -> ()
  }
  return
}

// What is copied out must have been copied in, since the inner loop never writes it.
// COPY-LABEL: @never_written
// COPY:       affine.load %arg0
// COPY:       affine.store %arg1
// COPY:       affine.store %{{.*}}, %arg0
func.func @never_written(%m: memref<16xi8>, %x: i8) {
  affine.for %i = 0 to 6 {
    affine.for %j = 1 to 0 {
      affine.store %x, %m[%i + %j] : memref<16xi8>
    }
  }
  return
}
