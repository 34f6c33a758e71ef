// RUN: pyopt %s --symbol-dce | filecheck %s --check-prefix=DCE
// RUN: pyopt %s --symbol-privatize=exclude=entry | filecheck %s --check-prefix=PRIVATE
// RUN: pyopt %s --symbol-privatize=exclude=entry --symbol-dce | filecheck %s --check-prefix=BOTH

// DCE: memref.global "private" @counter
memref.global "private" @counter : memref<i32>
memref.global "private" @unused_table : memref<4xi32>

// DCE-NEXT: func.func private @reached
func.func private @reached() -> memref<i32> {
  %counter = memref.get_global @counter : memref<i32>
  return %counter : memref<i32>
}

func.func private @unused_cycle() {
  call @unused_cycle() : () -> ()
  return
}

// DCE-NOT: @unused_cycle
// DCE: func.func @entry
// PRIVATE: func.func @entry
// BOTH: func.func @entry
func.func @entry() -> memref<i32> {
  %counter = call @reached() : () -> memref<i32>
  return %counter : memref<i32>
}

// DCE: func.func @exported
// PRIVATE: func.func private @exported
// BOTH-NOT: @exported
func.func @exported() {
  return
}
