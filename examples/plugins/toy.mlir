// Needs the dialect of toy.py. The program prints -6.

func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %flipped = toy.flip %five : i32
  return %flipped : i32
}
