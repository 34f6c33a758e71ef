// RUN: pyopt %s --split-input-file --verify-diagnostics | pyopt --split-input-file | filecheck %s

// CHECK: @nested_types_lose_their_prefix(!llvm.struct<packed (ptr<3>, array<2 x vector<4xf32>>)>)
func.func private @nested_types_lose_their_prefix(!llvm.struct<packed (!llvm.ptr<3>, !llvm.array<2 x vector<4xf32>>)>)

// CHECK: @default_address_space(!llvm.ptr)
func.func private @default_address_space(!llvm.ptr<0>)

// CHECK: @recursive(!llvm.struct<"tree", (array<2 x struct<"tree">>)>, !llvm.struct<"handle", opaque>)
func.func private @recursive(!llvm.struct<"tree", (array<2 x struct<"tree">>)>, !llvm.struct<"handle", opaque>)

// CHECK: @functions(!llvm.func<void (...)>, !llvm.func<i32 (ptr, ...)>, !llvm.target<"spirv.Image", f32, 1, 0>)
func.func private @functions(!llvm.func<void(...)>, !llvm.func<i32(ptr, ...)>, !llvm.target<"spirv.Image", f32, 1, 0>)

// -----

// CHECK: @names_belong_to_one_file(!llvm.struct<"tree", (i8)>)
func.func private @names_belong_to_one_file(!llvm.struct<"tree", (i8)>)

// -----

// expected-error @below {{identified type already used with a different body}}
func.func private @two_bodies(!llvm.struct<"pair", (i8)>, !llvm.struct<"pair", (i16)>)

// -----

// expected-error @below {{struct without a body only allowed in a recursive struct}}
func.func private @no_body(!llvm.struct<"pair">)

// -----

// expected-error @below {{invalid array element type}}
func.func private @array_of_nothing(!llvm.array<2 x void>)

// -----

// expected-error @below {{unknown LLVM type: pointer}}
func.func private @misspelled(!llvm.array<2 x pointer>)
