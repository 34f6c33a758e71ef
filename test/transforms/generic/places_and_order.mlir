// RUN: pyopt %s --topological-sort --print-ir=label=sorted -o /dev/null 2>&1 | filecheck %s --check-prefix=SORTED
// RUN: pyopt %s '--snapshot-op-locations=filename=%t tag=then' --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s
// RUN: filecheck %s --check-prefix=WRITTEN < %t

// SORTED:      IR Dump sorted
// SORTED:      arith.constant 1
// SORTED-NEXT: arith.constant 2
// SORTED-NEXT: arith.addi
// SORTED-NEXT: arith.subi
// SORTED-NEXT: arith.muli

// CHECK: arith.addi {{.*}} loc(fused["sum", "then"("{{.*}}.tmp":2:2)])
// WRITTEN:      module {
// WRITTEN-NEXT: arith.addi
%sum = arith.addi %one, %two : i8 loc("sum")
%first_of_a_cycle = arith.subi %second_of_a_cycle, %sum : i8
%second_of_a_cycle = arith.muli %first_of_a_cycle, %sum : i8
%one = arith.constant 1 : i8
%two = arith.constant 2 : i8
