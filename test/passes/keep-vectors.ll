; RUN: cuda2ir %s --passes=cuda2ir-keep-vectors | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @in_and_out(
; CHECK: load <4 x float>, ptr {{.*}}, align 16
; CHECK-COUNT-4: store float
; CHECK-COUNT-4: load float
; CHECK: store <4 x float> {{.*}}, align 16
; CHECK-NOT: call
; CHECK: ret
define void @in_and_out(ptr %p) {
  %v = alloca { float, float, float, float }, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 16 %p, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr align 16 %v, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @as_wide_as_aligned(
; CHECK-COUNT-2: load <2 x i32>, ptr {{.*}}, align 8
define void @as_wide_as_aligned(ptr %p) {
  %v = alloca { float, [3 x i32] }, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 8 %p, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK: load <4 x i32>, ptr {{.*}}, align 16
define void @mixed(ptr %p) {
  %v = alloca { double, float, i16 }, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 16 %p, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-5: call void @llvm.memcpy
define void @left_alone(ptr %p, ptr %q, i64 %n) {
  %v = alloca [4 x float], align 16
  %pointers = alloca [2 x ptr], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 4 %p, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 16 %p, i64 16, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %v, ptr align 16 %p, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %q, ptr align 16 %p, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %pointers, ptr align 16 %p, i64 16, i1 false)
  ret void
}
