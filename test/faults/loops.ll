; A loop with two entries gets one header, since ptxas takes its counter to be
; the same for all threads. values.cu has the kernel that shows this on a GPU.
;
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s --emit=ptx | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: // %irr.guard{{[[:space:]]+}}// =>This Inner Loop Header
define ptx_kernel void @two_entries(ptr %p, i32 %entrance) {
entry:
  switch i32 %entrance, label %first [ i32 1, label %second
                                       i32 2, label %done ]
first:
  %i = phi i32 [ 0, %entry ], [ %next, %second ]
  store volatile i32 1, ptr %p
  br label %second
second:
  %j = phi i32 [ 0, %entry ], [ %i, %first ]
  store volatile i32 2, ptr %p
  %next = add i32 %j, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %first, label %done
done:
  ret void
}
