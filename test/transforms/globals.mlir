// RUN: pyopt %s --mlprogram-pipeline-globals | filecheck %s
// RUN: pyopt %s --one-shot-bufferize | filecheck %s --check-prefix=BUFFERS

!row = tensor<4xi32>
// BUFFERS: memref.global "private" @state : memref<4xi32> = dense<1>
ml_program.global private mutable @state(dense<1> : !row) : !row

// CHECK-LABEL: @known_contents
// CHECK-NEXT: ml_program.global_store @state = %arg1
// CHECK-NEXT: return %arg1
func.func @known_contents(%first: !row, %second: !row) -> !row {
  ml_program.global_store @state = %first : !row
  ml_program.global_store @state = %second : !row
  %0 = ml_program.global_load @state : !row
  return %0 : !row
}

// CHECK-LABEL: @call_in_between
// CHECK-NEXT: ml_program.global_store
// CHECK-NEXT: call
// CHECK-NEXT: ml_program.global_load
func.func @call_in_between(%x: !row, %y: !row) -> !row {
  ml_program.global_store @state = %x : !row
  %ignored = call @known_contents(%y, %y) : (!row, !row) -> !row
  %0 = ml_program.global_load @state : !row
  return %0 : !row
}

// BUFFERS-LABEL: @read_after_overwriting
// BUFFERS: %[[OLD:.*]] = memref.alloc()
// BUFFERS-NEXT: memref.copy %{{.*}}, %[[OLD]]
// BUFFERS: memref.load %[[OLD]]
func.func @read_after_overwriting(%new: !row, %at: index) -> i32 {
  %old = ml_program.global_load @state : !row
  ml_program.global_store @state = %new : !row
  %0 = tensor.extract %old[%at] : !row
  return %0 : i32
}

// BUFFERS-LABEL: @read_in_place
// BUFFERS-NEXT: %[[STATE:.*]] = memref.get_global @state
// BUFFERS-NEXT: memref.load %[[STATE]]
func.func @read_in_place(%at: index) -> i32 {
  %old = ml_program.global_load @state : !row
  %0 = tensor.extract %old[%at] : !row
  return %0 : i32
}
