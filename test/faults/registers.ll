; Instructions that ptxas gets wrong because of what wrote their operands.
;
; RUN: llc -mcpu=sm_90 -mattr=+ptx80 %s -o - | FileCheck %s --check-prefixes=BOTH,LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.ptx
; RUN: FileCheck %s --check-prefixes=BOTH,OURS < %t.ptx
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.o
target triple = "nvptx64-nvidia-cuda"

; BOTH-LABEL: .func {{.*}} float_count(
; BOTH: add.rn.f32 [[SUM:%r[0-9]+]],
; LLC: shl.b64 {{.*}}, [[SUM]];
; OURS: mov.b32 %__count, [[SUM]]; shl.b64 {{.*}}, %__count; }
define i64 @float_count(i64 %x, float %y) {
  %sum = fadd float %y, 1.0
  %bits = bitcast float %sum to i32
  %count = zext i32 %bits to i64
  %r = shl i64 %x, %count
  ret i64 %r
}

; BOTH-LABEL: .func {{.*}} integer_count(
; BOTH: shl.b64 {{.*}}, %r{{[0-9]+}};
define i64 @integer_count(i64 %x, i32 %y) {
  %sum = add i32 %y, 1
  %count = zext i32 %sum to i64
  %r = shl i64 %x, %count
  ret i64 %r
}

; BOTH-LABEL: .func upper_of_byte(
; LLC: mov.b32 {_, %rs{{[0-9]+}}}, %r
; OURS: shr.u32 %__upper, %r{{[0-9]+}}, 16; mov.b32 {%rs{{[0-9]+}}, _}, %__upper; }
define void @upper_of_byte(ptr %p, ptr %q, i1 %wide) {
  br i1 %wide, label %word, label %byte
word:
  %whole = load i32, ptr %p
  br label %join
byte:
  %small = load i8, ptr %q
  %extended = sext i8 %small to i32
  br label %join
join:
  %x = phi i32 [ %whole, %word ], [ %extended, %byte ]
  %pair = bitcast i32 %x to <2 x i16>
  %upper = extractelement <2 x i16> %pair, i32 1
  %r = add i16 %upper, 1
  store i16 %r, ptr %p
  ret void
}

; BOTH-LABEL: .func {{.*}} upper_of_word(
; BOTH-NOT: %__upper
; BOTH: mov.b32 {low, high}, %r
define i16 @upper_of_word(ptr %p) {
  %x = load i32, ptr %p
  %r = call i16 asm "{.reg .f16 low, high; mov.b32 {low, high}, $1; mov.b16 $0, high;}", "=h,r"(i32 %x)
  ret i16 %r
}

; BOTH-LABEL: .func {{.*}} upper_in_inline_ptx(
; LLC: mov.b32 {low, high}, %r
; OURS: mov.b32 {low, _}, %r{{[0-9]+}}; mov.b32 {high, _}, %__upper; } mov.b16
define i16 @upper_in_inline_ptx(ptr %p) {
  %small = load i16, ptr %p
  %x = zext i16 %small to i32
  %r = call i16 asm "{.reg .f16 low, high; mov.b32 {low, high}, $1; mov.b16 $0, high;}", "=h,r"(i32 %x)
  ret i16 %r
}

; BOTH-LABEL: .func {{.*}} upper_of_converted(
; LLC: mov.b32 {_, %rs{{[0-9]+}}}, %r
; OURS: shr.u32 %__upper,
define i16 @upper_of_converted(float %real) {
  %small = fptosi float %real to i16
  %x = sext i16 %small to i32
  %r = call i16 asm "mov.b32 {_, $0}, $1;", "=h,r"(i32 %x)
  ret i16 %r
}

; BOTH-LABEL: .func {{.*}} pack(
; BOTH-DAG: add.s16 [[LOW:%rs[0-9]+]], {{.*}}, 1;
; BOTH-DAG: add.s16 [[HIGH:%rs[0-9]+]], {{.*}}, 2;
; LLC: or.b32
; OURS: mov.b32 %r{{[0-9]+}}, {[[LOW]], [[HIGH]]};
define i32 @pack(i16 %x, i16 %y) {
  %a = add i16 %x, 1
  %b = add i16 %y, 2
  %low = zext i16 %a to i32
  %wide = zext i16 %b to i32
  %high = shl i32 %wide, 16
  %r = or i32 %high, %low
  ret i32 %r
}

; A half that is overwritten before the `or` cannot be packed there.
; BOTH-LABEL: .func {{.*}} overwritten(
; BOTH: or.b32
define i32 @overwritten(i16 %x, i16 %y) {
  %r = call { i32, i16 } asm "{.reg .b32 a, b; mov.b16 $1, $2; cvt.u32.u16 a, $1; cvt.u32.u16 b, $3; shl.b32 b, b, 16; mov.b16 $1, 0; or.b32 $0, a, b;}", "=r,=&h,h,h"(i16 %x, i16 %y)
  %word = extractvalue { i32, i16 } %r, 0
  ret i32 %word
}
