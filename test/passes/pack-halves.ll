; RUN: cuda2ir %s --passes=cuda2ir-pack-halves | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i16 @convert()

define i32 @f(i16 %given) {
  %a = call i16 @convert()
  %b = call i16 @convert()
  %low = zext i16 %a to i32
  %wide = zext i16 %b to i32
  %high = shl i32 %wide, 16
  ; CHECK: insertelement <2 x i16> poison, i16 %a, i64 0
  ; CHECK-NEXT: insertelement <2 x i16> {{.*}}, i16 %b, i64 1
  %pair = or i32 %high, %low
  %short = shl i32 %wide, 8
  ; CHECK: %overlapping = or
  %overlapping = or i32 %short, %low
  %signed = sext i16 %a to i32
  ; CHECK: %extended = or
  %extended = or i32 %high, %signed
  ret i32 %pair
}
