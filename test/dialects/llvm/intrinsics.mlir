// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
// RUN: pyopt-translate %s --mlir-to-llvmir | grep -c 'column.major.*ptr align 4 %' | grep -x 2
// The ops also come back from LLVM IR, in a module that has gained attributes.
// RUN: sed 1d %t.expected > %t.ops
// RUN: pyopt-translate %s --mlir-to-llvmir | pyopt-translate --import-llvm | pyopt | sed 1d | grep -v module_flags | diff - %t.ops
module {
  llvm.mlir.global external thread_local @local() {addr_space = 0 : i32} : i32
  llvm.func @floats(%arg0: f32, %arg1: f32, %arg2: i32) {
    %0 = llvm.intr.acos(%arg0) : (f32) -> f32
    %1 = llvm.intr.asin(%arg0) : (f32) -> f32
    %2 = llvm.intr.atan(%arg0) : (f32) -> f32
    %3 = llvm.intr.cos(%arg0) : (f32) -> f32
    %4 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %5 = llvm.intr.sin(%arg0) : (f32) -> f32
    %6 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %7 = llvm.intr.tan(%arg0) : (f32) -> f32
    %8 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %9 = llvm.intr.exp(%arg0) : (f32) -> f32
    %10 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %11 = llvm.intr.exp10(%arg0) : (f32) -> f32
    %12 = llvm.intr.log(%arg0) : (f32) -> f32
    %13 = llvm.intr.log2(%arg0) : (f32) -> f32
    %14 = llvm.intr.log10(%arg0) : (f32) -> f32
    %15 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %16 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %17 = llvm.intr.floor(%arg0) : (f32) -> f32
    %18 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %19 = llvm.intr.rint(%arg0) : (f32) -> f32
    %20 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
    %21 = llvm.intr.round(%arg0) : (f32) -> f32
    %22 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %23 = llvm.intr.atan2(%arg0, %arg1) : (f32, f32) -> f32
    %24 = llvm.intr.copysign(%arg0, %arg1) : (f32, f32) -> f32
    %25 = llvm.intr.pow(%arg0, %arg1) : (f32, f32) -> f32
    %26 = llvm.intr.maximum(%arg0, %arg1) : (f32, f32) -> f32
    %27 = llvm.intr.minimum(%arg0, %arg1) : (f32, f32) -> f32
    %28 = llvm.intr.maxnum(%arg0, %arg1) : (f32, f32) -> f32
    %29 = llvm.intr.minnum(%arg0, %arg1) : (f32, f32) -> f32
    %30 = llvm.intr.fmuladd(%arg0, %arg1, %arg0) {fastmathFlags = #llvm.fastmath<fast>} : (f32, f32, f32) -> f32
    %31 = llvm.intr.lrint(%arg0) : (f32) -> i64
    %32 = llvm.intr.llrint(%arg0) : (f32) -> i64
    %33 = llvm.intr.lround(%arg0) : (f32) -> i64
    %34 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
    %35 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %36 = llvm.intr.ldexp(%arg0, %arg2) : (f32, i32) -> f32
    %37 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
    llvm.return
  }
  llvm.func @constrained(%arg0: f32, %arg1: i32) {
    %0 = llvm.intr.experimental.constrained.fpext %arg0 strict : f32 to f64
    %1 = llvm.intr.experimental.constrained.sitofp %arg1 upward maytrap : i32 to f32
    %2 = llvm.intr.experimental.constrained.uitofp %arg1 upward maytrap : i32 to f32
    llvm.return
  }
  llvm.func @integers(%arg0: i32, %arg1: i32) {
    %0 = llvm.intr.bitreverse(%arg0) : (i32) -> i32
    %1 = llvm.intr.bswap(%arg0) : (i32) -> i32
    %2 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %3 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = true}> : (i32) -> i32
    %4 = "llvm.intr.cttz"(%arg0) <{is_zero_poison = true}> : (i32) -> i32
    %5 = llvm.intr.smax(%arg0, %arg1) : (i32, i32) -> i32
    %6 = llvm.intr.smin(%arg0, %arg1) : (i32, i32) -> i32
    %7 = llvm.intr.umax(%arg0, %arg1) : (i32, i32) -> i32
    %8 = llvm.intr.umin(%arg0, %arg1) : (i32, i32) -> i32
    %9 = llvm.intr.sadd.sat(%arg0, %arg1) : (i32, i32) -> i32
    %10 = llvm.intr.uadd.sat(%arg0, %arg1) : (i32, i32) -> i32
    %11 = llvm.intr.ssub.sat(%arg0, %arg1) : (i32, i32) -> i32
    %12 = llvm.intr.usub.sat(%arg0, %arg1) : (i32, i32) -> i32
    %13 = llvm.intr.sshl.sat(%arg0, %arg1) : (i32, i32) -> i32
    %14 = llvm.intr.ushl.sat(%arg0, %arg1) : (i32, i32) -> i32
    %15 = llvm.intr.expect %arg0, %arg1 : i32
    %16 = llvm.intr.scmp(%arg0, %arg1) : (i32, i32) -> i2
    %17 = llvm.intr.ucmp(%arg0, %arg1) : (i32, i32) -> i2
    %18 = llvm.intr.fshl(%arg0, %arg1, %arg0) : (i32, i32, i32) -> i32
    %19 = llvm.intr.fshr(%arg0, %arg1, %arg0) : (i32, i32, i32) -> i32
    %20 = "llvm.intr.sadd.with.overflow"(%arg0, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %21 = "llvm.intr.ssub.with.overflow"(%arg0, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %22 = "llvm.intr.usub.with.overflow"(%arg0, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %23 = "llvm.intr.umul.with.overflow"(%arg0, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %24 = "llvm.intr.is.constant"(%arg0) : (i32) -> i1
    %25 = llvm.intr.ssa.copy %arg0 : i32
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i8, %arg4: i32) {
    %0 = llvm.mlir.addressof @local : !llvm.ptr
    "llvm.intr.memcpy"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memmove"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memset"(%arg0, %arg3, %arg2) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
    "llvm.intr.memset.inline"(%arg0, %arg3) <{isVolatile = false, len = 16 : i64}> : (!llvm.ptr, i8) -> ()
    "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 1 : i32}> : (!llvm.ptr) -> ()
    %1 = llvm.intr.launder.invariant.group %arg0 : !llvm.ptr
    %2 = llvm.intr.strip.invariant.group %arg0 : !llvm.ptr
    %3 = llvm.intr.invariant.start 8, %arg0 : !llvm.ptr
    llvm.intr.invariant.end %3, 8, %arg0 : !llvm.ptr
    %4 = llvm.intr.ptrmask %arg0, %arg2 : (!llvm.ptr, i64) -> !llvm.ptr
    %5 = "llvm.intr.ptr.annotation"(%arg0, %arg1, %arg1, %arg4, %arg1) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
    %6 = llvm.intr.stacksave : !llvm.ptr
    %7 = llvm.alloca %arg2 x i8 {alignment = 1 : i64} : (i64) -> !llvm.ptr
    llvm.intr.lifetime.end %7 : !llvm.ptr
    llvm.intr.stackrestore %6 : !llvm.ptr
    %8 = "llvm.intr.threadlocal.address"(%0) : (!llvm.ptr) -> !llvm.ptr
    %9 = llvm.intr.eh.typeid.for %0 : (!llvm.ptr) -> i32
    llvm.intr.debugtrap
    llvm.return
  }
  llvm.func @variadic(%arg0: !llvm.ptr, %arg1: !llvm.ptr, ...) {
    llvm.intr.vastart %arg0 : !llvm.ptr
    llvm.intr.vacopy %arg0 to %arg1 : !llvm.ptr, !llvm.ptr
    %0 = llvm.va_arg %arg1 : (!llvm.ptr) -> f64
    llvm.intr.vaend %arg0 : !llvm.ptr
    llvm.return
  }
  llvm.func @coroutine(%arg0: !llvm.ptr, %arg1: i1, %arg2: i32) {
    %0 = llvm.mlir.zero : !llvm.ptr
    %1 = llvm.mlir.none : !llvm.token
    %2 = llvm.intr.coro.id %arg2, %arg0, %0, %0 : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
    %3 = llvm.intr.coro.align : i64
    %4 = llvm.intr.coro.save %arg0 : (!llvm.ptr) -> !llvm.token
    %5 = llvm.intr.coro.promise %arg0, %arg2, %arg1 : (!llvm.ptr, i32, i1) -> !llvm.ptr
    %6 = llvm.intr.coro.free %2, %arg0 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
    %7 = llvm.intr.coro.end %arg0, %arg1, %1 : (!llvm.ptr, i1, !llvm.token) -> !llvm.void
    llvm.return
  }
  llvm.func @vectors(%arg0: vector<4xi32>, %arg1: vector<4xf32>, %arg2: vector<4xi1>, %arg3: i32, %arg4: f32, %arg5: !llvm.ptr, %arg6: vector<4x!llvm.ptr>, %arg7: vector<[4]xi32>) {
    %0 = "llvm.intr.vector.reduce.add"(%arg0) : (vector<4xi32>) -> i32
    %1 = "llvm.intr.vector.reduce.mul"(%arg0) : (vector<4xi32>) -> i32
    %2 = "llvm.intr.vector.reduce.and"(%arg0) : (vector<4xi32>) -> i32
    %3 = "llvm.intr.vector.reduce.or"(%arg0) : (vector<4xi32>) -> i32
    %4 = "llvm.intr.vector.reduce.xor"(%arg0) : (vector<4xi32>) -> i32
    %5 = "llvm.intr.vector.reduce.smax"(%arg0) : (vector<4xi32>) -> i32
    %6 = "llvm.intr.vector.reduce.smin"(%arg0) : (vector<4xi32>) -> i32
    %7 = "llvm.intr.vector.reduce.umax"(%arg0) : (vector<4xi32>) -> i32
    %8 = "llvm.intr.vector.reduce.umin"(%arg0) : (vector<4xi32>) -> i32
    %9 = llvm.intr.vector.reduce.fmax(%arg1) : (vector<4xf32>) -> f32
    %10 = llvm.intr.vector.reduce.fmin(%arg1) : (vector<4xf32>) -> f32
    %11 = llvm.intr.vector.reduce.fmaximum(%arg1) : (vector<4xf32>) -> f32
    %12 = llvm.intr.vector.reduce.fminimum(%arg1) : (vector<4xf32>) -> f32
    %13 = "llvm.intr.vector.reduce.fadd"(%arg4, %arg1) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
    %14 = "llvm.intr.vector.reduce.fmul"(%arg4, %arg1) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
    %15 = "llvm.intr.vector.interleave2"(%arg0, %arg0) : (vector<4xi32>, vector<4xi32>) -> vector<8xi32>
    %16 = "llvm.intr.vector.deinterleave2"(%arg0) : (vector<4xi32>) -> !llvm.struct<(vector<2xi32>, vector<2xi32>)>
    %17 = llvm.intr.vector.insert %arg0, %arg7[0] : vector<4xi32> into vector<[4]xi32>
    %18 = llvm.intr.vector.extract %arg7[4] : vector<4xi32> from vector<[4]xi32>
    %19 = "llvm.intr.vscale"() : () -> i64
    %20 = llvm.intr.stepvector : vector<[4]xi32>
    %21 = llvm.intr.get.active.lane.mask %arg3, %arg3 : i32, i32 to vector<4xi1>
    llvm.intr.masked.store %arg0, %arg5, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
    llvm.intr.masked.scatter %arg0, %arg6, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
    %22 = llvm.intr.masked.gather %arg6, %arg2, %arg0 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    %23 = "llvm.intr.masked.expandload"(%arg5, %arg2, %arg0) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    "llvm.intr.masked.compressstore"(%arg0, %arg5, %arg2) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
    llvm.return
  }
  llvm.func @matrices(%arg0: vector<6xf32>, %arg1: !llvm.ptr, %arg2: i64) {
    %0 = llvm.mlir.constant(2 : i32) : i32
    %1 = llvm.mlir.constant(3 : i32) : i32
    %2 = llvm.mlir.constant(false) : i1
    %3 = llvm.mlir.constant(true) : i1
    %4 = llvm.intr.matrix.transpose %arg0 {columns = 3 : i32, rows = 2 : i32} : vector<6xf32> into vector<6xf32>
    %5 = llvm.intr.matrix.multiply %arg0, %arg0 {lhs_columns = 3 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
    %6 = llvm.intr.matrix.column.major.load %arg1, <stride = %arg2> {columns = 3 : i32, isVolatile = false, rows = 2 : i32} : vector<6xf32> from !llvm.ptr stride i64
    llvm.intr.matrix.column.major.store %arg0, %arg1, <stride = %arg2> {columns = 3 : i32, isVolatile = true, rows = 2 : i32} : vector<6xf32> to !llvm.ptr stride i64
    llvm.return
  }
  llvm.func @predicated(%arg0: vector<4xi32>, %arg1: vector<4xf32>, %arg2: vector<4xi1>, %arg3: i32, %arg4: f32, %arg5: !llvm.ptr, %arg6: vector<4x!llvm.ptr>) {
    %0 = "llvm.intr.vp.sub"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %1 = "llvm.intr.vp.sdiv"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %2 = "llvm.intr.vp.udiv"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %3 = "llvm.intr.vp.srem"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %4 = "llvm.intr.vp.urem"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %5 = "llvm.intr.vp.shl"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %6 = "llvm.intr.vp.ashr"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %7 = "llvm.intr.vp.lshr"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %8 = "llvm.intr.vp.and"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %9 = "llvm.intr.vp.or"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %10 = "llvm.intr.vp.xor"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %11 = "llvm.intr.vp.smax"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %12 = "llvm.intr.vp.smin"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %13 = "llvm.intr.vp.umax"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %14 = "llvm.intr.vp.umin"(%arg0, %arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    %15 = "llvm.intr.vp.fneg"(%arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %16 = "llvm.intr.vp.fadd"(%arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %17 = "llvm.intr.vp.fsub"(%arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %18 = "llvm.intr.vp.fmul"(%arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %19 = "llvm.intr.vp.fdiv"(%arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %20 = "llvm.intr.vp.frem"(%arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %21 = "llvm.intr.vp.fma"(%arg1, %arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %22 = "llvm.intr.vp.fmuladd"(%arg1, %arg1, %arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %23 = "llvm.intr.vp.reduce.add"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %24 = "llvm.intr.vp.reduce.mul"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %25 = "llvm.intr.vp.reduce.and"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %26 = "llvm.intr.vp.reduce.or"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %27 = "llvm.intr.vp.reduce.xor"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %28 = "llvm.intr.vp.reduce.smax"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %29 = "llvm.intr.vp.reduce.smin"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %30 = "llvm.intr.vp.reduce.umax"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %31 = "llvm.intr.vp.reduce.umin"(%arg3, %arg0, %arg2, %arg3) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
    %32 = "llvm.intr.vp.reduce.fmul"(%arg4, %arg1, %arg2, %arg3) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %33 = "llvm.intr.vp.reduce.fmax"(%arg4, %arg1, %arg2, %arg3) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %34 = "llvm.intr.vp.reduce.fmin"(%arg4, %arg1, %arg2, %arg3) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %35 = "llvm.intr.vp.select"(%arg2, %arg0, %arg0, %arg3) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
    %36 = "llvm.intr.vp.merge"(%arg2, %arg0, %arg0, %arg3) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
    %37 = "llvm.intr.vp.trunc"(%arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi8>
    %38 = "llvm.intr.vp.sext"(%arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
    %39 = "llvm.intr.vp.zext"(%arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
    %40 = "llvm.intr.vp.sitofp"(%arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
    %41 = "llvm.intr.vp.fptosi"(%arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
    %42 = "llvm.intr.vp.fptoui"(%arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
    %43 = "llvm.intr.vp.fpext"(%arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
    %44 = "llvm.intr.vp.fptrunc"(%arg1, %arg2, %arg3) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf16>
    %45 = "llvm.intr.vp.inttoptr"(%arg0, %arg2, %arg3) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
    %46 = "llvm.intr.vp.ptrtoint"(%arg6, %arg2, %arg3) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi32>
    %47 = "llvm.intr.vp.load"(%arg5, %arg2, %arg3) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xi32>
    "llvm.intr.experimental.vp.strided.store"(%arg0, %arg5, %arg3, %arg2, %arg3) : (vector<4xi32>, !llvm.ptr, i32, vector<4xi1>, i32) -> ()
    llvm.return
  }
}

