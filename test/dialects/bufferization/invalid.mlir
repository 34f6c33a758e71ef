// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @valid_hints(
    %a: tensor<4xf32> {bufferization.writable = false, bufferization.access = "read"},
    %b: tensor<4xf32> {bufferization.buffer_layout = strided<[2]>}) {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<f32>
  return
}

// -----

// expected-error @below {{'bufferization.writable' is expected to be a boolean attribute}}
func.func @writable_as_number(%a: tensor<f32> {bufferization.writable = 1}) {
  return
}

// -----

// expected-error @below {{'bufferization.writable' is invalid on external functions}}
func.func private @writable_without_body(tensor<f32> {bufferization.writable = true})

// -----

// expected-error @below {{'bufferization.access' is expected to be a string attribute}}
func.func private @access_as_flag(tensor<f32> {bufferization.access})

// -----

// expected-error @below {{invalid value for 'bufferization.access'}}
func.func private @unknown_access(tensor<f32> {bufferization.access = "append"})

// -----

// expected-error @below {{'bufferization.buffer_layout' is expected to be a memref layout attribute}}
func.func private @layout_as_list(tensor<4xf32> {bufferization.buffer_layout = [1]})

// -----

// expected-error @below {{attribute 'bufferization.writeable' not supported as a region arg attribute}}
func.func private @misspelled_hint(tensor<f32> {bufferization.writeable = true})

// -----

func.func @manual_deallocation_of_a_read(%m: memref<f32>) {
  // expected-error @below {{can be used only on ops that have an allocation and/or free side effect}}
  %0 = memref.load %m[] {bufferization.manual_deallocation} : memref<f32>
  return
}

// -----

func.func @tensor_of_other_shape(%m: memref<?xf32>) {
  // expected-error @below {{shapes do not match}}
  // expected-error @below {{failed to verify that specified tensor and buffer types match}}
  %0 = bufferization.to_tensor %m : memref<?xf32> to tensor<4xf32>
  return
}

// -----

func.func @buffer_of_other_elements(%t: tensor<4xf32>) {
  // expected-error @below {{element types do not match}}
  // expected-error @below {{failed to verify that specified tensor and buffer types match}}
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xi32>
  return
}
