; A value that only one entry of a loop brings is zero on the way from the other,
; since ptxas may read a register that was never set.
; folded-values.cu has the kernel that shows this on a GPU.
;
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s --emit=ptx | FileCheck %s --implicit-check-not=implicit-def
target triple = "nvptx64-nvidia-cuda"

; CHECK: // %irr.guard
define ptx_kernel void @computed_twice(ptr %p, i1 %skips, i64 %x) {
entry:
  br i1 %skips, label %second, label %before
before:
  %early = load volatile i64, ptr %p
  br label %first
first:
  %value = phi i64 [ %early, %before ], [ %late, %second ]
  store volatile i64 %value, ptr %p
  br label %second
second:
  %late = load volatile i64, ptr %p
  %again = icmp ult i64 %late, %x
  br i1 %again, label %first, label %done
done:
  ret void
}
