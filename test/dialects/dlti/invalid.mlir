// RUN: pyopt %s --split-input-file --verify-diagnostics

// An inner module may repeat a named entry, and override the entry for a type.
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big", index = 64>} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big", index = 32>} {}
}

// -----

// expected-note @below {{enclosing op with data layout}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  // expected-error @below {{data layout does not combine with layouts of enclosing ops}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}

// -----

// expected-error @below {{expects at most one data layout attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<>, my.layout = #dlti.dl_spec<>} {}

// -----

// expected-error @below {{no DLTI entries provided}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<>} {}
