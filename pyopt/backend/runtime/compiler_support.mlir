// What LLVM's code generator calls for bf16, and many C libraries lack.

func.func @__truncsfbf2(%value: f32) -> bf16 {
  %one = arith.constant 1 : i32
  %sixteen = arith.constant 16 : i32
  %under_half = arith.constant 0x7FFF : i32
  %quiet = arith.constant 0x400000 : i32
  %bits = arith.bitcast %value : f32 to i32
  %kept = arith.shrui %bits, %sixteen : i32
  %odd = arith.andi %kept, %one : i32
  %bias = arith.addi %odd, %under_half : i32
  %rounded = arith.addi %bits, %bias : i32
  %nan = arith.ori %bits, %quiet : i32
  %is_nan = arith.cmpf uno, %value, %value : f32
  %chosen = arith.select %is_nan, %nan, %rounded : i32
  %top = arith.shrui %chosen, %sixteen : i32
  %half = arith.trunci %top : i32 to i16
  %result = arith.bitcast %half : i16 to bf16
  return %result : bf16
}

// Rounds to f32 towards the odd neighbour, so that rounding again to bf16 gives the nearest value.
func.func @__truncdfbf2(%value: f64) -> bf16 {
  %single = arith.truncf %value : f64 to f32
  %back = arith.extf %single : f32 to f64
  %magnitude = math.absf %value : f64
  %rounded_magnitude = math.absf %back : f64
  %went_up = arith.cmpf ogt, %rounded_magnitude, %magnitude : f64
  %is_inexact = arith.cmpf one, %back, %value : f64
  %bits = arith.bitcast %single : f32 to i32
  %excess = arith.extui %went_up : i1 to i32
  %sticky = arith.extui %is_inexact : i1 to i32
  %cut = arith.subi %bits, %excess : i32
  %odd = arith.ori %cut, %sticky : i32
  %narrow = arith.bitcast %odd : i32 to f32
  %result = call @__truncsfbf2(%narrow) : (f32) -> bf16
  return %result : bf16
}
