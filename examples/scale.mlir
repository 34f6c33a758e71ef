// Multiplies by 2 * 4. The program prints 40.

func.func @scale(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.constant 4 : i32
  %factor = arith.muli %two, %four : i32
  %scaled = arith.muli %x, %factor : i32
  return %scaled : i32
}

func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %result = call @scale(%five) : (i32) -> i32
  return %result : i32
}
