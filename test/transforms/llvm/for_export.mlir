// RUN: pyopt %s --llvm-add-comdats --llvm-use-default-visibility=visibility=hidden --llvm-legalize-for-export \
// RUN:   --set-llvm-module-datalayout=data-layout=e-p:32:32 | filecheck %s
// RUN: pyopt %s --ensure-debug-info-scope-on-llvm-func=emission-kind=Full --mlir-print-debuginfo | filecheck %s --check-prefix=DEBUG

// CHECK:      llvm.data_layout = "e-p:32:32"
// CHECK-NEXT: llvm.comdat @__llvm_comdat {
// CHECK-NEXT:   llvm.comdat_selector @shared any
// CHECK-NEXT: }

// CHECK:      llvm.func linkonce_odr hidden @shared({{.*}} comdat(@__llvm_comdat::@shared)
// CHECK-NEXT:   llvm.cond_br %arg0, ^[[END:.*]](%arg1 : i8), ^[[DETOUR:.*]](%arg2 : i8)
// CHECK:      ^[[DETOUR]](%[[PASSED:.*]]: i8):
// CHECK-NEXT:   llvm.br ^[[END]](%[[PASSED]] : i8)
llvm.func linkonce_odr @shared(%flag: i1, %a: i8, %b: i8) -> i8 {
  llvm.cond_br %flag, ^end(%a : i8), ^end(%b : i8) loc("lib/header.h":3:1)
^end(%chosen: i8):
  llvm.return %chosen : i8 loc("src/main.c":8:1)
} loc("src/main.c":7:1)

// CHECK:      llvm.func protected @own(%arg0: i1) {
// CHECK-NEXT:   llvm.cond_br %arg0, ^bb1, ^bb1
llvm.func protected @own(%flag: i1) {
  llvm.cond_br %flag, ^end, ^end
^end:
  llvm.return
}

// DEBUG-DAG: #[[HEADER:.*]] = #llvm.di_file<"header.h" in "lib">
// DEBUG-DAG: emissionKind = Full
// DEBUG-DAG: #[[SHARED:.*]] = #llvm.di_subprogram<{{.*}} name = "shared", {{.*}} line = 7,
// DEBUG:     #llvm.di_lexical_block_file<scope = #[[SHARED]], file = #[[HEADER]],
// DEBUG-NOT: #llvm.di_lexical_block_file<
