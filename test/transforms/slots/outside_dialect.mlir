// RUN: %python %S/Inputs/record_dialect.py %s | filecheck %s

// CHECK-LABEL: @fields_become_values
// CHECK-NOT: record.
// CHECK: ^bb2(%[[Y:[0-9]+]]: i32)
// CHECK-NEXT: return %[[Y]]
func.func @fields_become_values(%c: i1, %a: i32, %b: i32) -> i32 {
  %line = record.new !record.of<{start = !record.of<{x = i32, y = i32}>, width = f32}>
  %start = record.field %line["start"]
  %y = record.field %start["y"]
  record.set %y, %a : i32
  cf.cond_br %c, ^change, ^join
^change:
  record.set %y, %b : i32
  cf.br ^join
^join:
  %r = record.get %y : i32
  return %r : i32
}

// CHECK-LABEL: @escaping_record_stays
// CHECK-NEXT: record.new !record.of
func.func @escaping_record_stays() -> !record.ref {
  %point = record.new !record.of<{x = i32}>
  return %point : !record.ref
}
