; An index that wraps is not a constant distance from its neighbours.
;
; RUN: llc -mcpu=sm_90 %s -o - | FileCheck %s --check-prefixes=BOTH,LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -ptx \
; RUN:   | FileCheck %s --check-prefixes=BOTH,OURS --implicit-check-not="inline asm"
target triple = "nvptx64-nvidia-cuda"

; BOTH-LABEL: .func {{.*}} constant_offset(
; LLC: ld.b32 {{.*}}+12];
; OURS: add.s16 {{.*}}, 3;
; OURS: ld.b32 {{.*}}, [%rd{{[0-9]+}}];
define i32 @constant_offset(ptr %p, i8 %x) {
  %sum = add i8 %x, 3
  %index = sext i8 %sum to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %index
  %r = load i32, ptr %at
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} flipped_sign(
; LLC: -8589934592
; OURS-NOT: 8589934592
; BOTH: ret;
define i32 @flipped_sign(ptr %p, i32 %x) {
  %first = sext i32 %x to i64
  %at = getelementptr i32, ptr %p, i64 %first
  %a = load i32, ptr %at
  %flipped = xor i32 %x, -2147483648
  %second = sext i32 %flipped to i64
  %at2 = getelementptr i32, ptr %p, i64 %second
  %b = load i32, ptr %at2
  %r = add i32 %a, %b
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} ordinary(
; BOTH: ld.b32 {{.*}}+12];
define i32 @ordinary(ptr %p, i32 %x) {
  %sum = add i32 %x, 3
  %index = sext i32 %sum to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %index
  %r = load i32, ptr %at
  ret i32 %r
}
