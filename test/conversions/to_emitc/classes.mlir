// RUN: pyopt %s --wrap-emitc-func-in-class | filecheck %s

// CHECK:      emitc.class @echoClass {
// CHECK-NEXT:   emitc.field @fieldName0 : i8 {emitc.name_hint = "byte"}
// CHECK-NEXT:   emitc.func @execute() -> i8 {
// CHECK-NEXT:     get_field @fieldName0 : i8
emitc.func @echo(%a: i8 {emitc.name_hint = "byte"}) -> i8 {
  return %a : i8
}

// CHECK: emitc.func @called()
emitc.declare_func @called
emitc.func @called() {
  return
}
