// RUN: pyopt %s --convert-vector-to-llvm --split-input-file --verify-diagnostics

func.func @too_many_rows(%v: vector<4xf32>) -> vector<40x40x4xf32> {
  // expected-error @+1 {{'vector<40x40x4xf32>' has 1600 rows, and the limit is 1024}}
  %wide = vector.broadcast %v : vector<4xf32> to vector<40x40x4xf32>
  return %wide : vector<40x40x4xf32>
}

// -----

func.func @too_many_pieces(%v: vector<128x128xf32>) -> vector<128x128xf32> {
  // expected-error @+1 {{it takes more than 16384 ops on single rows and elements}}
  %turned = vector.transpose %v, [1, 0] : vector<128x128xf32> to vector<128x128xf32>
  return %turned : vector<128x128xf32>
}

// -----

func.func @too_long_shuffles(%v: vector<1024x64xi8>) -> vector<65536xi8> {
  // expected-error @+1 {{its shuffles would move more than 2097152 elements}}
  %flat = vector.shape_cast %v : vector<1024x64xi8> to vector<65536xi8>
  return %flat : vector<65536xi8>
}
