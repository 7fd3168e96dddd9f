; RUN: cuda2ir %s -arch=sm_90 --passes='function(cuda2ir-place-matrices)' | FileCheck %s
; RUN: cuda2ir %s -arch=sm_90 -O3 -ptx | FileCheck %s --check-prefix=PTX

target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [512 x double] undef, align 32

; CHECK-LABEL: @known(
; CHECK: load.a.row.stride.f64.p3(
; CHECK: store.d.row.stride.f64.p1(
; PTX-LABEL: .entry known(
; PTX: wmma.load.a.sync.aligned.row.m8n8k4.shared.f64
; PTX: wmma.store.d.sync.aligned.row.m8n8k4.global.f64
define ptx_kernel void @known(ptr %out, i64 %i) {
  %from = getelementptr double, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %i
  %x = call double @llvm.nvvm.wmma.m8n8k4.load.a.row.stride.f64.p0(ptr %from, i32 8)
  call void @llvm.nvvm.wmma.m8n8k4.store.d.row.stride.f64.p0(ptr %out, double %x, double %x, i32 8)
  ret void
}

; CHECK-LABEL: @either(
; CHECK: load.a.row.stride.f64.p0(
; CHECK: store.d.row.stride.f64.p0(
define ptx_kernel void @either(ptr %global, ptr %table, i1 %which) {
  %from = select i1 %which, ptr %global, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  %x = call double @llvm.nvvm.wmma.m8n8k4.load.a.row.stride.f64.p0(ptr %from, i32 8)
  %to = load ptr, ptr %table
  call void @llvm.nvvm.wmma.m8n8k4.store.d.row.stride.f64.p0(ptr %to, double %x, double %x, i32 8)
  ret void
}

; CHECK-LABEL: @notKernel(
; CHECK: load.a.row.stride.f64.p0(
define double @notKernel(ptr %any) {
  %x = call double @llvm.nvvm.wmma.m8n8k4.load.a.row.stride.f64.p0(ptr %any, i32 8)
  ret double %x
}
