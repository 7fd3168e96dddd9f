; RUN: cuda2ir %s --passes=cuda2ir-widen-saturation | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

define void @f(i16 %a, i16 %b, i32 %wide) {
  ; CHECK: sub i32
  ; CHECK-NEXT: @llvm.smax.i32({{.*}}, i32 -32768)
  ; CHECK-NEXT: @llvm.smin.i32({{.*}}, i32 32767)
  %clamped = call i16 @llvm.ssub.sat.i16(i16 %a, i16 %b)
  ; CHECK: call i16 @llvm.uadd.sat.i16
  %unsigned = call i16 @llvm.uadd.sat.i16(i16 %a, i16 %b)
  ; CHECK: call i32 @llvm.sadd.sat.i32
  %word = call i32 @llvm.sadd.sat.i32(i32 %wide, i32 %wide)
  ret void
}
