; RUN: cuda2ir %s --passes='cuda2ir-join-halves,function(adce,instsimplify)' | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i32 @step(i32)
declare i16 @half(i32)

; CHECK-LABEL: @carried(
; CHECK: %pair = phi i32 [ 131073, %entry ], [ %next, %loop ]
; CHECK-NOT: phi
; CHECK: lshr i32 %pair, 16
; CHECK: %next = call i32 @step(i32 %pair)
define i32 @carried(i1 %again) {
entry:
  br label %loop
loop:
  %low = phi i16 [ 1, %entry ], [ %next.low, %loop ]
  %high = phi i16 [ 2, %entry ], [ %next.high, %loop ]
  %wide.low = zext i16 %low to i32
  %wide.high = zext i16 %high to i32
  %shifted = shl i32 %wide.high, 16
  %word = or i32 %shifted, %wide.low
  %next = call i32 @step(i32 %word)
  %next.low = trunc i32 %next to i16
  %upper = lshr i32 %next, 16
  %next.high = trunc i32 %upper to i16
  br i1 %again, label %loop, label %done
done:
  ret i32 %wide.high
}

; The halves never were one word, so joining them would save nothing.
; CHECK-LABEL: @apart(
; CHECK-COUNT-2: phi i16
define void @apart(i1 %again) {
entry:
  br label %loop
loop:
  %low = phi i16 [ 1, %entry ], [ %next.low, %loop ]
  %high = phi i16 [ 2, %entry ], [ %next.high, %loop ]
  %wide.low = zext i16 %low to i32
  %wide.high = zext i16 %high to i32
  %shifted = shl i32 %wide.high, 16
  %word = or i32 %shifted, %wide.low
  %next.low = call i16 @half(i32 %word)
  %next.high = call i16 @half(i32 %word)
  br i1 %again, label %loop, label %done
done:
  ret void
}
