// RUN: pyopt %s --canonicalize=enable-patterns=insert_every_element | filecheck %s --check-prefixes=CHECK,ON
// RUN: pyopt %s --canonicalize=disable-patterns=insert_every_element | filecheck %s --check-prefixes=CHECK,OFF
// RUN: pyopt %s --canonicalize=enable-patterns=NoSuch 2>&1 | filecheck %s --check-prefixes=SAID,OFF

// SAID: warning: no op here has a pattern called 'NoSuch'
// ON: vector.from_elements %arg1, %arg0
// OFF-COUNT-2: vector.insert
// Folds are no patterns.
// CHECK: return %{{.*}}, %arg0
func.func @filled(%a: i8, %b: i8, %v: vector<2xi8>) -> (vector<2xi8>, i8) {
  %0 = vector.insert %a, %v[1] : i8 into vector<2xi8>
  %1 = vector.insert %b, %0[0] : i8 into vector<2xi8>
  %2 = vector.extract %1[1] : i8 from vector<2xi8>
  return %1, %2 : vector<2xi8>, i8
}
