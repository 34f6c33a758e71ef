// POSIX has no way to ask. On such a system, threads have to be asked for by number.

llvm.func internal @pyopt.processor_count() -> i64 {
  %one = arith.constant 1 : i64
  llvm.return %one : i64
}
