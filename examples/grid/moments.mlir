grid.func private @gram(%x: !grid.array<?x?xf32>) -> !grid.array<?x?xf32> {
  %t = grid.transpose %x : (!grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  %g = grid.dot %t, %x : (!grid.array<?x?xf32>, !grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  grid.return %g : !grid.array<?x?xf32>
}

// The sums of the rows of g * g + g, where g is the Gram matrix of the samples.
grid.func @moments(%samples: !grid.array<50x3xf32>) -> !grid.array<?xf32> {
  %x = grid.cast %samples : (!grid.array<50x3xf32>) -> !grid.array<?x?xf32>
  %g = grid.call @gram(%x) : (!grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  %square = grid.mul %g, %g : (!grid.array<?x?xf32>, !grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  %both = grid.add %square, %g : (!grid.array<?x?xf32>, !grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  %sums = grid.sum %both along 1 : (!grid.array<?x?xf32>) -> !grid.array<?xf32>
  grid.return %sums : !grid.array<?xf32>
}
