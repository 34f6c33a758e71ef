#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = true, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64, dwarfAddressSpace = 0>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", flags = "Public|Vector",
                                rank = <[DW_OP_constu(3), DW_OP_LLVM_convert(16, DW_ATE_float)]>, elements = #next, #llvm.di_subrange<count = 4>>
#main = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, line = 3,
                            subprogramFlags = "Definition|Optimized", type = #llvm.di_subroutine_type<types = #int, #node>>
#local = #llvm.di_local_variable<scope = #llvm.di_lexical_block<scope = #main, line = 4>, name = "x", arg = 1, type = #int>
#loop = #llvm.loop_annotation<unroll = <count = 4 : i32>, mustProgress = false>

module attributes {
  demo.numbers = [0 : i0, true, -3 : i8, 65535 : ui16, -1 : index, -9223372036854775808, -2 : i65, 1.5 : bf16, -0.0, 2.0 : f80, 1.0 : f8E5M2],
  demo.names = ["caf\C3\A9\00", "typed" : i32, @a, @a::@b::@c, unit, {z, a = 1}, #demo.opaque<[1]>],
  demo.dense = [dense<[true, false, true]> : tensor<3xi1>, dense<true> : tensor<9xi1>, dense<7> : vector<4xi7>, dense<> : tensor<0xf32>,
                dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>, dense<["a", "b"]> : tensor<2x!demo.string>,
                sparse<[[0, 1]], [5]> : tensor<2x2xi32>, array<i1: true, false>, array<f32: 0.5>, array<i64>],
  demo.resources = [dense_resource<weights> : tensor<2xi32>, dense_resource<absent> : tensor<2xi32>],
  demo.types = [memref<?x4xf32, strided<[?, 1], offset: 2>, 3>, memref<*xi8, "far">, memref<f16>, tensor<*xindex>, tensor<2x?xsi4, "code">,
                vector<2x[4]xf64>, tuple<none, complex<i32>>, (i1) -> (f128, tf32), !llvm.struct<"list", (ptr, i32)>, !demo.type],
  demo.places = [loc("a":1:2 to 3:4), loc("a":1:2 to :9), loc(callsite("name"("b":5:6) at fused<"why">["c":7:8, "d":9:9])), loc(unknown)],
  demo.twins = [distinct[3]<1>, distinct[4]<1>, distinct[3]<1>]
} {
  func.func @branches(%flag: i1, %m: memref<8x8xf32>, %i: index) -> f32 {
    cf.br ^later
  ^earlier:
    %product = arith.mulf %loaded, %loaded fastmath<nnan> : f32
    cf.cond_br %flag, ^exit(%product : f32), ^exit(%loaded : f32)
  ^later:
    %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    %loaded = memref.load %row[%i] : memref<8xf32, strided<[1], offset: ?>>
    scf.for %j = %i to %i step %i {
      memref.store %loaded, %m[%i, %j] : memref<8x8xf32>
    }
    cf.br ^earlier
  ^exit(%result: f32 loc(unknown)):
    return %result : f32
  }
  llvm.func @debugged(%x: i32) {
    llvm.intr.dbg.value #local = %x : i32
    llvm.br ^spin
  ^spin:
    llvm.br ^spin {loop_annotation = #loop}
  } loc(fused<#main>["a.c":3:1])
  %a, %b = "demo.graph"(%b, %b) ({}, {^empty:}) {note} : (i32, i32) -> (i32, i32)
  "nodot"() : () -> ()
}

{-#
  dialect_resources: {builtin: {weights: "0x100000000100000002000000"}},
  external_resources: {tool: {blob: "0x0800000001", on: true, text: "a\22b"}}
#-}
