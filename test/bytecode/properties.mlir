// RUN: pyopt %s --allow-unregistered-dialect --emit-bytecode | pyopt --allow-unregistered-dialect | filecheck %s
// RUN: not pyopt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=4 2>&1 | filecheck %s --check-prefix=OLD

// CHECK: llvm.add %{{.*}} overflow<nsw, nuw>
// CHECK: llvm.getelementptr inbounds|nuw
// CHECK: affine.linearize_index disjoint
// OLD: warning: version 4 of bytecode has no place for 'overflowFlags'
// OLD: warning: version 4 of bytecode has no place for 'noWrapFlags'
// OLD: warning: version 4 of bytecode has no place for 'disjoint'
func.func @plain(%x: i32, %p: !llvm.ptr, %i: index) {
  %sum = llvm.add %x, %x overflow<nsw, nuw> : i32
  %next = llvm.getelementptr inbounds|nuw %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %flat = affine.linearize_index disjoint [%i, %i] by (2, 3) : index
  return
}

// These are stored as text, and still share their domain.
// CHECK: "demo.scopes"() <[#llvm.blocktag<id = 1>, #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>>,
// CHECK-SAME: #llvm.alias_scope<id = distinct[2]<>, domain = <id = distinct[1]<>>>]>
// OLD: error: 'demo.scopes' op has properties, which version 4 of bytecode cannot hold
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
"demo.scopes"() <[#llvm.blocktag<id = 1>, #llvm.alias_scope<id = distinct[1]<>, domain = #domain>, #llvm.alias_scope<id = distinct[2]<>, domain = #domain>]> : () -> ()
