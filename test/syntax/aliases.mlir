// RUN: pyopt %s --allow-unregistered-dialect | filecheck %s
// RUN: pyopt %s --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s --check-prefix=LOCAL
// RUN: pyopt %s --allow-unregistered-dialect --mlir-print-debuginfo | filecheck %s --check-prefix=LOCATIONS

!cell = f32
#shift = affine_map<(i)[n] -> (2 + i + n * 3 - 1, i - (i floordiv 4) * 4)>

// CHECK:      #map = affine_map<(d0)[s0] -> (d0 + s0 * 3 + 1, d0 mod 4)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0 * 2)>
// CHECK-NEXT: #set = affine_set<(d0) : (d0 - 1 >= 0, -d0 + 9 >= 0)>
// CHECK:      "first"() {a = #set, b = #map} : () -> f32
// CHECK-NEXT: "second"() {a = #map1, b = #map}
// LOCAL-NOT:  #map
// LOCAL:      "second"() {a = affine_map<(d0) -> (d0 * 2)>
%0 = "first"() {a = affine_set<(i) : (i >= 1, i <= 9)>, b = #shift} : () -> !cell
"second"() {a = affine_map<(i) -> (i + i)>, b = #shift} : () -> () loc(#defined_later)

// LOCATIONS:     "second"{{.*}} loc(#[[SITE:loc[0-9]+]])
// LOCATIONS-DAG: #[[CALLER:loc[0-9]+]] = loc("main.c":3:9)
// LOCATIONS-DAG: #[[CALLEE:loc[0-9]+]] = loc("helper")
// LOCATIONS:     #[[SITE]] = loc(callsite(#[[CALLEE]] at #[[CALLER]]))
#defined_later = loc(callsite("helper" at "main.c":3:9))
