; RUN: cuda2ir %s -arch=sm_90 --passes='function(cuda2ir-shape-latches)' | FileCheck %s
; RUN: cuda2ir %s -arch=sm_90 -O3 -ptx | FileCheck %s --check-prefix=PTX

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @natural(
; CHECK: %test = icmp samesign sle i32 %next, %n
; CHECK: br i1 %test, label %loop, label %done
; PTX: [[LOOP:\$L__BB0_[0-9]+]]: {{.*}}%loop
; PTX: setp.le.s32 [[TEST:%p[0-9]+]]
; PTX-NEXT: @[[TEST]] bra [[LOOP]]
define ptx_kernel void @natural(ptr %in, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr %in, i32 %i
  %x = load volatile i32, ptr %place
  %next = add i32 %i, %x
  %test = icmp samesign ugt i32 %next, %n
  br i1 %test, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @anySign(
; CHECK: %test = icmp ule i32 %next, %n
define void @anySign(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 256
  %test = icmp ugt i32 %next, %n
  br i1 %test, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @usedAgain(
; CHECK: %test = icmp sgt i32 %next, %n
; CHECK: br i1 %test, label %done, label %loop
define void @usedAgain(ptr %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 256
  %test = icmp sgt i32 %next, %n
  store volatile i1 %test, ptr %out
  br i1 %test, label %done, label %loop
done:
  ret void
}
