; RUN: cuda2ir %s -arch=sm_90 --passes='function(cuda2ir-choose-values,instcombine<no-verify-fixpoint>)' | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @either(
; CHECK-NOT: alloca
; CHECK: phi i32 [ 1, %entry ], [ 2, %other ]
define i32 @either(i1 %which) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br i1 %which, label %join, label %other
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @writtenBetween(
; CHECK-NOT: alloca
; CHECK: phi i32 [ 1, %entry ], [ 2, %other ]
define i32 @writtenBetween(i1 %which) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 2, ptr %b
  br i1 %which, label %join, label %other
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  store i32 1, ptr %a
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @storedThrough(
; CHECK: store volatile i32 1, ptr %p
define i32 @storedThrough(i1 %which) {
entry:
  %a = alloca i32
  %b = alloca i32
  br i1 %which, label %join, label %other
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  store volatile i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
