// RUN: pyopt %s --mlir-print-value-users | filecheck %s --check-prefix=USERS
// USERS:      @wide_product
// USERS-NEXT: // %arg0 is used by %low, %high, %2
// USERS-NEXT: // %arg1 is unused
// USERS-NEXT: %2 = arith.addi %arg0, %arg0 : i32 // users: %low, %high
// USERS-NEXT: %low, %high = {{.*}} // users: (%3), (unused)
// USERS-NEXT: return %low : i32 // id: %3
// USERS:      %2 = arith.muli %arg0, %arg0 : i32 // user: %3

// RUN: pyopt %s --mlir-print-unique-ssa-ids | filecheck %s --check-prefix=UNIQUE
// UNIQUE: %1 = arith.addi %arg1, %arg1
// UNIQUE: %0 = arith.muli %arg0, %arg0

// RUN: pyopt %s --mlir-use-nameloc-as-prefix | filecheck %s --check-prefix=NAMES
// NAMES:      @wide_product(%width: i32, %arg1: i32)
// NAMES-NEXT: %twice = arith.addi %width, %width
// NAMES-NEXT: %both_halves, %both_halves_0 = arith.mului_extended
// NAMES:      %0 = arith.muli

// RUN: pyopt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=PRETTY
// PRETTY:      (%arg0: i32 "width", %arg1: i32 [unknown])
// PRETTY-NEXT: arith.addi %arg0, %arg0 : i32 "twice" at a.c:1:2
// PRETTY-NEXT: : i32 ["both halves", a.c:3:4]
// PRETTY:      arith.muli %arg0, %arg0 : i32 a.c:5:6{{$}}
// PRETTY-NEXT: at b.c:7:8

// RUN: pyopt %s --mlir-print-skip-regions | filecheck %s --check-prefix=SKIPPED
// SKIPPED:     module attributes {{.*}} {...}
// SKIPPED-NOT: func

// A limit counts the quotes.
// RUN: pyopt %s --mlir-elide-resource-strings-if-larger=14 | filecheck %s --check-prefix=RESOURCES
// RESOURCES:      builtin: {
// RESOURCES-NEXT:   short: "0x0100000007"{{$}}
// RESOURCES-NEXT: }
// RUN: pyopt %s --mlir-elide-resource-strings-if-larger=13 | filecheck %s --check-prefix=NONE
// NONE-NOT: dialect_resources

module attributes {x.a = dense_resource<short> : tensor<1xi8>, x.b = dense_resource<long> : tensor<2xi8>} {
  func.func @wide_product(%x: i32 loc("width"), %spare: i32 loc(unknown)) -> i32 {
    %sum = arith.addi %x, %x : i32 loc(callsite("twice" at "a.c":1:2))
    %low, %high = arith.mului_extended %sum, %x : i32 loc(fused["both halves", "a.c":3:4])
    return %low : i32
  }
  func.func @square(%x: i32) -> i32 {
    %square = arith.muli %x, %x : i32 loc(callsite("a.c":5:6 at "b.c":7:8))
    return %square : i32
  }
}
{-# dialect_resources: {builtin: {short: "0x0100000007", long: "0x010000000708"}} #-}
