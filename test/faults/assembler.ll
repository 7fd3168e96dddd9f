; The 16-bit instructions that ptxas gets wrong are done in 32 bits.
;
; RUN: llc -mcpu=sm_90 -mattr=+ptx80 %s -o - | FileCheck %s --check-prefixes=BOTH,LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.ptx
; RUN: FileCheck %s --check-prefixes=BOTH,OURS < %t.ptx
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.o
target triple = "nvptx64-nvidia-cuda"

; BOTH-LABEL: .func {{.*}} negate(
; LLC: neg.s16
; OURS: cvt.s32.s16 %wide, %rs1; neg.s32 %wide, %wide; cvt.u16.u32 %rs2, %wide;
define i32 @negate(i16 %x) {
  %negated = sub i16 0, %x
  %r = sext i16 %negated to i32
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} magnitude(
; LLC: abs.s16
; OURS: cvt.s32.s16 %wide, %rs1; abs.s32 %wide, %wide; cvt.u16.u32 %rs2, %wide;
define i32 @magnitude(i16 %x) {
  %size = call i16 @llvm.abs.i16(i16 %x, i1 false)
  %r = sext i16 %size to i32
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} overflows(
; LLC: cvt.s16.s8
; OURS-NOT: cvt.s16.s8
; OURS: cvt.s32.s8 %wide,
; OURS-NOT: cvt.s16.s8
; BOTH: ret;
define i1 @overflows(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %r = extractvalue { i8, i1 } %pair, 1
  ret i1 %r
}

; BOTH-LABEL: .func {{.*}} limit(
; LLC: min.u16
; OURS: cvt.u32.u16 %wide, %rs1; min.u32 %wide, %wide, 65000;
; OURS: cvt.s32.s16 %wide, %rs2; max.s32 %wide, %wide, -5;
; OURS: min.s16
define i16 @limit(i16 %x, i16 %y) {
  %low = call i16 @llvm.umin.i16(i16 %x, i16 65000)
  %high = call i16 @llvm.smax.i16(i16 %low, i16 -5)
  %r = call i16 @llvm.smin.i16(i16 %high, i16 %y)
  ret i16 %r
}

; BOTH-LABEL: .func {{.*}} users_own(
; BOTH: neg.s16
define i16 @users_own(i16 %x) {
  %r = call i16 asm "neg.s16 $0, $1;", "=h,h"(i16 %x)
  ret i16 %r
}
