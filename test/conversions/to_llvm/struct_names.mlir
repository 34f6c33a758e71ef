// RUN: pyopt %s --convert-func-to-llvm | filecheck %s

// A struct is converted under a new name. If the file has that name for another body, the function stays.
// CHECK: llvm.func @taken(
// CHECK: func.func private @clash(!llvm.struct<"pair", (!llvm.array<2 x index>)>)
// CHECK: llvm.func @free(!llvm.struct<"_Converted.single", (array<1 x i64>)>)
func.func private @taken(!llvm.struct<"_Converted.pair", (i8)>)
func.func private @clash(!llvm.struct<"pair", (array<2 x index>)>)
func.func private @free(!llvm.struct<"single", (array<1 x index>)>)
