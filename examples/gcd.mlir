// Euclid's algorithm.
func.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %last:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %goes_on = arith.cmpi ne, %y, %zero : i32
    scf.condition(%goes_on) %x, %y : i32, i32
  } do {
  ^step(%x: i32, %y: i32):
    %rest = arith.remui %x, %y : i32
    scf.yield %y, %rest : i32, i32
  }
  return %last#0 : i32
}
