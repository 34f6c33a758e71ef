// RUN: pyopt %s --sroa --mem2reg | pyopt-run -O0 | filecheck %s

// A store through a view, in a loop, reaches the loads of the buffer itself.
// CHECK: {{^}}81{{$}}
func.func @main() -> i32 {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %fifty = arith.constant 50 : i32
  %power = memref.alloca() : memref<3xi32>
  %alias = memref.cast %power : memref<3xi32> to memref<?xi32>
  memref.store %one, %power[%first] : memref<3xi32>
  cf.br ^test
^test:
  %x = memref.load %power[%first] : memref<3xi32>
  %is_small = arith.cmpi slt, %x, %fifty : i32
  cf.cond_br %is_small, ^triple, ^done
^triple:
  %next = arith.muli %x, %three : i32
  memref.store %next, %alias[%first] : memref<?xi32>
  cf.br ^test
^done:
  return %x : i32
}
