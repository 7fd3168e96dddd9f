; RUN: cuda2ir %s --passes=cuda2ir-restore-offsets | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

define void @f(i32 range(i32 0, 512) %t, i32 %any) {
  ; CHECK: %early = or i32 %t, 15
  %early = or i32 %t, 15
  %base = and i32 %t, 496
  ; CHECK: %last = or disjoint i32 %base, 15
  %last = or i32 %t, 15
  ; CHECK: %fewer = or i32 %t, 7
  %fewer = or i32 %t, 7
  ; CHECK: %more = or i32 %t, 31
  %more = or i32 %t, 31
  %cut = and i32 %any, 496
  ; CHECK: %high = or i32 %any, 15
  %high = or i32 %any, 15
  ret void
}
