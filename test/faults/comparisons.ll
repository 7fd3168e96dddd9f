; ptxas drops a comparison that only a NaN fails, unless it is an unordered one.
; folded-values.cu has the kernel that shows this on a GPU.
;
; RUN: llc -mcpu=sm_90 %s -o - | FileCheck %s --check-prefixes=BOTH,LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s --emit=ptx | FileCheck %s --check-prefixes=BOTH,OURS
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.cubin
target triple = "nvptx64-nvidia-cuda"

; BOTH-LABEL: .func {{.*}} magnitude(
; LLC: setp.ge.f32
; OURS: setp.ltu.f32 [[P:%p[0-9]+]], %r{{[0-9]+}}, 0fC0D80000; not.pred [[P]], [[P]];
define i1 @magnitude(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %r = fcmp oge float %size, -6.75
  ret i1 %r
}

; BOTH-LABEL: .func {{.*}} square(
; LLC: setp.gt.ftz.f32
; OURS: setp.leu.ftz.f32 {{.*}} not.pred
define i1 @square(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %square = fmul float %x, %x
  %sum = fadd float %square, 1.0
  %r = fcmp ogt float %sum, 0.5
  ret i1 %r
}

; BOTH-LABEL: .func {{.*}} sine(
; LLC: setp.lt.f32
; OURS: setp.geu.f32 {{.*}} not.pred
define i1 @sine(float %x) {
  %sine = call float @llvm.nvvm.sin.approx.f(float %x)
  %r = fcmp olt float %sine, 2.0
  ret i1 %r
}

; A comparison that some numbers fail stays as it is.
; BOTH-LABEL: .func ordinary(
; BOTH-DAG: setp.gt.f32
; BOTH-DAG: setp.lt.f32
; BOTH-DAG: setp.ge.f32
define void @ordinary(float %x, ptr %p) {
  %size = call float @llvm.fabs.f32(float %x)
  %positive = fcmp ogt float %size, 0.0
  store volatile i1 %positive, ptr %p
  %small = fcmp olt float %size, 0.5
  store volatile i1 %small, ptr %p
  %above = fcmp oge float %x, -1.0
  store volatile i1 %above, ptr %p
  ret void
}
