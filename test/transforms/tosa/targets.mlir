// RUN: pyopt %s --tosa-attach-target="specification_version=1.1.draft level=none profiles=pro_int extensions=int64" --tosa-validate="strict-op-spec-alignment allow-invalid-op-datatype-combinations" | filecheck %s
// RUN: not pyopt %s --tosa-attach-target=extensions=int64 --tosa-validate 2>&1 | filecheck %s --check-prefix=OLD
// RUN: not pyopt %s --tosa-attach-target=profiles=fast 2>&1 | filecheck %s --check-prefix=UNKNOWN

// CHECK: tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = none, profiles = [pro_int], extensions = [int64]>
// OLD: error: extension 'int64' is not compatible with the target version 1.0
// UNKNOWN: error: Unknown TOSA profile name passed in 'fast', supported profiles are: pro_int, pro_fp
func.func @beyond_the_defaults(%wide: tensor<?xi64>, %bytes: tensor<2xi8>) {
  %0 = tosa.abs %wide : (tensor<?xi64>) -> tensor<?xi64>
  %1 = tosa.abs %bytes : (tensor<2xi8>) -> tensor<2xi8>
  return
}
