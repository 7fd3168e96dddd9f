; RUN: cuda2ir %s --passes='cuda2ir-select-elements,function(sroa,adce)' | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare void @keep(ptr)

; CHECK-LABEL: @small(
; CHECK-NOT: alloca
; CHECK-COUNT-7: select
define float @small(<4 x float> %v, i64 %i, i64 %j) {
  %a = alloca [4 x float], align 16
  store <4 x float> %v, ptr %a
  %to = getelementptr float, ptr %a, i64 %i
  store float 1.0, ptr %to
  %from = getelementptr float, ptr %a, i64 %j
  %x = load float, ptr %from
  ret float %x
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: select
; CHECK: ret
define void @left_alone(i64 %i) {
  %large = alloca [9 x float]
  %a = getelementptr float, ptr %large, i64 %i
  store float 1.0, ptr %a
  %escaping = alloca [2 x float]
  %b = getelementptr float, ptr %escaping, i64 %i
  store float 1.0, ptr %b
  call void @keep(ptr %escaping)
  %straddled = alloca [2 x float]
  %c = getelementptr i8, ptr %straddled, i64 %i
  store float 1.0, ptr %c, align 1
  %volatile = alloca [2 x float]
  %d = getelementptr float, ptr %volatile, i64 %i
  store volatile float 1.0, ptr %d
  ret void
}

; No value is carried from one iteration to the next.
; CHECK-LABEL: @renewed(
; CHECK-NOT: phi
; CHECK: ret
define void @renewed(i64 %i, i64 %j, i1 %again, ptr %out) {
  %a = alloca [4 x float]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  %to = getelementptr float, ptr %a, i64 %i
  store float 1.0, ptr %to
  %from = getelementptr float, ptr %a, i64 %j
  %x = load float, ptr %from
  store float %x, ptr %out
  call void @llvm.lifetime.end.p0(ptr %a)
  br i1 %again, label %loop, label %done
done:
  ret void
}
