; RUN: cuda2ir %s --passes=cuda2ir-expand-copies | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; Each side is as wide as its own alignment allows.
; CHECK-LABEL: @sides(
; CHECK: load <4 x i32>, ptr %q, align 16
; CHECK: load i8
; CHECK: store i8
; CHECK-COUNT-2: store <2 x i32> {{.*}}, align 8
; CHECK-NEXT: ret
define void @sides(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %p, ptr align 16 %q, i64 17, i1 false)
  ret void
}

; CHECK-LABEL: @move_reads_first(
; CHECK-NOT: store
; CHECK: load i16
; CHECK-NOT: store
; CHECK: load i16
; CHECK-COUNT-2: store i16
define void @move_reads_first(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr align 2 %p, ptr align 4 %q, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @fill(
; CHECK-NEXT: store <2 x i32> splat (i32 16843009), ptr %p, align 8
define void @fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 1, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @long_and_aligned(
; CHECK-NOT: ptrtoint
; CHECK: load <4 x i32>
; CHECK-NOT: load i8
; CHECK: ret
define void @long_and_aligned(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr align 16 %q, i64 4096, i1 false)
  ret void
}

; CHECK-LABEL: @any_length(
; CHECK: ptrtoint ptr %p
; CHECK: store <4 x i32>
; CHECK: store i32
; CHECK: store i8
define void @any_length(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @volatile_copy(
; CHECK-NEXT: call void @llvm.memcpy
define void @volatile_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr align 16 %q, i64 16, i1 true)
  ret void
}
