; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.o
target triple = "nvptx64-nvidia-cuda"

; A negative short gives 0, so the two conversions do not cancel.
; CHECK-LABEL: .func {{.*}} round_trip(
; CHECK: cvt.rn.f32.s16
; CHECK-NEXT: cvt.rzi.u32.f32
; CHECK-NEXT: st.param
define i32 @round_trip(i16 %x) {
  %real = sitofp i16 %x to float
  %r = call i32 @llvm.fptoui.sat.i32.f32(float %real)
  ret i32 %r
}

; CHECK-LABEL: .func {{.*}} halves(
; CHECK-NOT: setp
; CHECK-COUNT-2: cvt.rzi.s32.f16
; CHECK-NOT: setp
; CHECK: ret;
define <2 x i32> @halves(<2 x half> %x) {
  %r = call <2 x i32> @llvm.fptosi.sat.v2i32.v2f16(<2 x half> %x)
  ret <2 x i32> %r
}

; The hardware's result for a NaN is not 0 here.
; CHECK-LABEL: .func {{.*}} wide(
; CHECK-DAG: cvt.rzi.s64.f32
; CHECK-DAG: setp.nan.f32
; CHECK: selp.b64 {{.*}}, 0,
define i64 @wide(float %x) {
  %r = call i64 @llvm.fptosi.sat.i64.f32(float %x)
  ret i64 %r
}

; CHECK-LABEL: .func {{.*}} never_nan(
; CHECK-NOT: setp
; CHECK: cvt.rzi.s32.f64
; CHECK-NEXT: st.param
define i32 @never_nan(double nofpclass(nan) %x) {
  %r = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  ret i32 %r
}

; CHECK-LABEL: .func {{.*}} narrow(
; CHECK: cvt.rzi.s32.f32
; CHECK-NEXT: max.s32 {{.*}}, -128;
; CHECK-NEXT: min.s32 {{.*}}, 127;
define i8 @narrow(float %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  ret i8 %r
}
