// RUN: pyopt %s --split-input-file --verify-diagnostics --llvm-target-to-data-layout=initialize-llvm-targets | filecheck %s

// CHECK: !llvm.ptr = dense<32>
// CHECK-SAME: index = 16
module attributes {llvm.target = #llvm.target<triple = "riscv32-unknown-elf", chip = "generic-rv32">,
                   dlti.dl_spec = #dlti.dl_spec<index = 16>} {}

// -----

// expected-error @+1 {{the module's data layout has #dlti.dl_entry<"dlti.endianness", "big">}}
module attributes {llvm.target = #llvm.target<triple = "x86_64-unknown-linux", chip = "znver3">,
                   dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}

// -----

// expected-error @+1 {{failed to obtain llvm::DataLayout}}
module attributes {llvm.target = #llvm.target<triple = "abacus", chip = "beads">} {}

// -----

// expected-error @+1 {{no TargetAttrInterface-implementing attribute}}
module {}
