// RUN: %grid-opt %s --split-input-file --verify-diagnostics --lower-grid

// expected-error@+1 {{an array holds floats}}
grid.func private @counts(!grid.array<4xi32>)

// -----

grid.func @mismatch(%x: !grid.array<2x3xf32>) -> !grid.array<?x?xf32> {
  %open = grid.cast %x : (!grid.array<2x3xf32>) -> !grid.array<?x?xf32>
  // expected-error@+1 {{needs the shapes 3 and 2 to agree}}
  %square = grid.dot %open, %open : (!grid.array<?x?xf32>, !grid.array<?x?xf32>) -> !grid.array<?x?xf32>
  grid.return %square : !grid.array<?x?xf32>
}
