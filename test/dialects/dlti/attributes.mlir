// RUN: pyopt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big">
module @long_entries_print_short attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "dlti.endianness" = "big">
} {}

// -----

// expected-error @below {{repeated DLTI key: "lanes"}}
module attributes {dlti.map = #dlti.map<"lanes" = 4, "lanes" = 8>} {}

// -----

// expected-error @below {{expected to be either 'big' or 'little'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @below {{preferred alignment is expected to be greater than or equal to the abi alignment}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i16 = dense<[32, 16]> : vector<2xi64>>} {}
