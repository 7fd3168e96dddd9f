; RUN: cuda2ir %s --passes=cuda2ir-forward-parameters | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare void @keep(ptr)

; CHECK-LABEL: @copy_of_copy(
; CHECK-NOT: alloca
; CHECK: getelementptr i32, ptr %s
define void @copy_of_copy(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  %first = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %first, ptr align 4 %s, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %first, i64 64, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @less_aligned(
; CHECK: load i32, ptr %at, align 1
define void @less_aligned(ptr byval([64 x i8]) align 1 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 1 %s, i64 64, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @copy_written(
; CHECK: getelementptr i32, ptr %copy
define void @copy_written(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 64, i1 false)
  store i32 1, ptr %copy
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @original_written(
; CHECK: getelementptr i32, ptr %copy
define void @original_written(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 64, i1 false)
  store i32 1, ptr %s
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @original_escapes(
; CHECK: getelementptr i32, ptr %copy
define void @original_escapes(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 64, i1 false)
  call void @keep(ptr %s)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @addresses_compared(
; CHECK: getelementptr i32, ptr %copy
define void @addresses_compared(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 64, i1 false)
  %same = icmp eq ptr %copy, %s
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @copied_in_part(
; CHECK: getelementptr i32, ptr %copy
define void @copied_in_part(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 32, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @from_a_pointer(
; CHECK: getelementptr i32, ptr %copy
define void @from_a_pointer(ptr %s, i64 %i, ptr %out) {
  %copy = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %s, i64 64, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at, align 4
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @kernel_writes(
; CHECK: %s.copy = alloca
; CHECK: @llvm.memcpy{{.*}} %s.copy, ptr align 4 %s, i64 64
; CHECK: store i32 1, ptr %s.copy
define ptx_kernel void @kernel_writes(ptr byval([16 x i32]) align 4 %s, i64 %i, ptr %out) {
  store i32 1, ptr %s
  ret void
}

; CHECK-LABEL: @grid_constant(
; CHECK-NEXT: call void @keep(ptr %s)
define ptx_kernel void @grid_constant(ptr byval([16 x i32]) align 4 "nvvm.grid_constant" %s, i64 %i, ptr %out) {
  call void @keep(ptr %s)
  ret void
}

; CHECK-LABEL: @written_before(
; CHECK-NOT: lifetime
; CHECK: getelementptr i32, ptr %original
define i32 @written_before(i64 %i) {
  %copy = alloca [16 x i32], align 4
  %original = alloca [16 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %original)
  store i32 1, ptr %original
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %original, i64 64, i1 false)
  call void @llvm.lifetime.end.p0(ptr %original)
  %at = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %at
  ret i32 %v
}

; CHECK-LABEL: @written_in_the_next_round(
; CHECK: load i32, ptr %copy
define void @written_in_the_next_round(i32 %x) {
  %copy = alloca [16 x i32], align 4
  %original = alloca [16 x i32], align 4
  br label %round
round:
  store i32 %x, ptr %original
  %v = load i32, ptr %copy
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %original, i64 64, i1 false)
  br label %round
}
