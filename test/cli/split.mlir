// A failed chunk prints nothing, keeps its line number, and shares no alias with its neighbours.
// RUN: not pyopt %s "--split-input-file=// ==""==" "--output-split-marker=// next" 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=ERROR < %t
// CHECK:      @first(i8)
// CHECK:      // next
// CHECK-NEXT: // next
// CHECK:      @third(i64)
// ERROR:      split.mlir:13:{{[0-9]+}}: error: undefined symbol alias id 'word'

!word = i8
func.func private @first(!word)
// ====
func.func private @second(!word)
// ====
!word = i64
func.func private @third(!word)
