; Faults of NVPTX's instruction selection. LLC shows each in plain llc, so when
; one of those lines fails after an upgrade, its guard can go.
;
; RUN: llc -mcpu=sm_90 -mattr=+ptx80 %s -o - | FileCheck %s --check-prefixes=BOTH,LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.ptx
; RUN: FileCheck %s --check-prefixes=BOTH,OURS < %t.ptx
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.o
target triple = "nvptx64-nvidia-cuda"

; BOTH-LABEL: .func {{.*}} wide_count(
; LLC-NOT: setp
; OURS: setp.lt.u64 {{.*}}, 64;
; BOTH: ret;
define i64 @wide_count(i64 %x, i64 %n) {
  %small = icmp ult i64 %n, 64
  %shifted = lshr i64 %x, %n
  %r = select i1 %small, i64 %shifted, i64 0
  ret i64 %r
}

; BOTH-LABEL: .func {{.*}} wide_count_of_word(
; LLC-NOT: setp
; OURS: setp.gt.u64 {{.*}}, 31;
; BOTH: ret;
define i32 @wide_count_of_word(i32 %x, i64 %n) {
  %large = icmp ugt i64 %n, 31
  %low = trunc i64 %n to i32
  %shifted = shl i32 %x, %low
  %r = select i1 %large, i32 0, i32 %shifted
  ret i32 %r
}

; The vectoriser loads such a count as two halves.
; BOTH-LABEL: .func {{.*}} wide_count_of_halves(
; LLC-NOT: setp.lt
; OURS: setp.lt.u64 {{.*}}, 32;
; BOTH: End function
define i32 @wide_count_of_halves(i32 %x, ptr addrspace(1) %p) {
  %words = load <4 x i32>, ptr addrspace(1) %p
  %halves = shufflevector <4 x i32> %words, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  %n = bitcast <2 x i32> %halves to i64
  %none = icmp eq i32 %x, 0
  store i64 %n, ptr addrspace(1) %p
  br i1 %none, label %zero, label %shift
shift:
  store volatile i32 0, ptr addrspace(1) %p
  %small = icmp ult i64 %n, 32
  %low = trunc i64 %n to i32
  %shifted = lshr i32 %x, %low
  %r = select i1 %small, i32 %shifted, i32 0
  ret i32 %r
zero:
  ret i32 0
}

; This form is right as PTX, and ptxas assembles it wrongly.
; BOTH-LABEL: .func {{.*}} magnitude(
; LLC: abs.s32
; LLC: cvt.rn.f32.u32
; OURS: cvt.rn.f32.s32
; OURS: abs.f32
; BOTH: ret;
define float @magnitude(i32 %x) {
  %size = call i32 @llvm.abs.i32(i32 %x, i1 false)
  %r = uitofp i32 %size to float
  ret float %r
}

; BOTH-LABEL: .func {{.*}} wide_counts(
; LLC-NOT: setp
; OURS-COUNT-2: setp.lt.u64 {{.*}}, 64;
; BOTH: ret;
define <2 x i64> @wide_counts(<2 x i64> %x, <2 x i64> %n) {
  %small = icmp ult <2 x i64> %n, splat (i64 64)
  %shifted = shl <2 x i64> %x, %n
  %r = select <2 x i1> %small, <2 x i64> %shifted, <2 x i64> zeroinitializer
  ret <2 x i64> %r
}

; BOTH-LABEL: .func {{.*}} into_sign_bit(
; LLC: mul.wide.s32 {{.*}}, -2147483648;
; OURS-NOT: mul.wide
; BOTH: ret;
define i64 @into_sign_bit(i32 %x) {
  %shifted = shl nsw i32 %x, 31
  %r = sext i32 %shifted to i64
  ret i64 %r
}

; BOTH-LABEL: .func {{.*}} into_sign_bit_of_short(
; LLC: mul.wide.s16 {{.*}}, -32768;
; OURS-NOT: mul.wide
; BOTH: ret;
define i32 @into_sign_bit_of_short(i16 %x) {
  %shifted = shl nsw i16 %x, 15
  %r = sext i16 %shifted to i32
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} below_sign_bit(
; BOTH: mul.wide.s32 {{.*}}, 1073741824;
define i64 @below_sign_bit(i32 %x) {
  %shifted = shl nsw i32 %x, 30
  %r = sext i32 %shifted to i64
  ret i64 %r
}

; BOTH-LABEL: .func {{.*}} to_bit(
; LLC: setp.eq.b32 {{.*}}, 0;
; OURS: setp.ge.f32 {{.*}}, 0f3F800000;
define i1 @to_bit(float %x) {
  %r = fptoui float %x to i1
  ret i1 %r
}

; BOTH-LABEL: .func {{.*}} to_signed_bit(
; LLC: setp.eq.b64 {{.*}}, 0;
; OURS: setp.le.f64 {{.*}}, 0dBFF0000000000000;
define i1 @to_signed_bit(double %x) {
  %r = fptosi double %x to i1
  ret i1 %r
}

; BOTH-LABEL: .func {{.*}} from_signed_bit(
; LLC: selp.b32 {{.*}}, 1, 0,
; OURS: selp.b16 {{.*}}, 0xBF80, 0x0000,
define bfloat @from_signed_bit(i1 %x) {
  %r = sitofp i1 %x to bfloat
  ret bfloat %r
}

; BOTH-LABEL: .func {{.*}} copy_sign(
; LLC: abs.f16
; OURS-NOT: {{abs|neg}}.
; BOTH: ret;
define half @copy_sign(half %x, half %y) {
  %r = call half @llvm.copysign.f16(half %x, half %y)
  ret half %r
}

; BOTH-LABEL: .func {{.*}} negate_bits(
; LLC: xor.b32
; OURS: neg.ftz.f32
define float @negate_bits(i32 %bits) "denormal-fp-math-f32"="preserve-sign" {
  %x = bitcast i32 %bits to float
  %r = fneg float %x
  ret float %r
}

; BOTH-LABEL: .func overlapping_copy(
; LLC: bra
; OURS-COUNT-8: ld.v{{[24]}}
; OURS-COUNT-8: st.v{{[24]}}
define void @overlapping_copy(ptr %from) {
  %to = getelementptr i8, ptr %from, i64 16
  %all = load <32 x i32>, ptr %from, align 16
  store <32 x i32> %all, ptr %to, align 16
  ret void
}

; BOTH-LABEL: .entry volatile_load(
; LLC: ld.global.nc
; OURS: ld.volatile.global
define ptx_kernel void @volatile_load(ptr noalias readonly %in, ptr %out) {
  %x = load volatile i32, ptr %in
  store i32 %x, ptr %out
  ret void
}

; BOTH-LABEL: .func {{.*}} ordered_update(
; LLC-NOT: fence
; OURS: fence.{{acq_rel|release}}.gpu
; BOTH: atom.add.u32
; OURS: fence.{{acq_rel|acquire}}.gpu
define i32 @ordered_update(ptr %p) {
  %r = atomicrmw add ptr %p, i32 1 syncscope("device") acq_rel
  ret i32 %r
}

; BOTH-LABEL: .func {{.*}} system_update(
; LLC-NOT: fence
; LLC: atom.global.add.f32
; OURS: fence.sc.sys
; OURS: atom.sys.global.add.f32
define float @system_update(ptr addrspace(1) %p, float %x) {
  %r = atomicrmw fadd ptr addrspace(1) %p, float %x seq_cst
  ret float %r
}

; BOTH-LABEL: .func {{.*}} relaxed_update(
; BOTH-NOT: fence
; BOTH: atom.max.s64
; BOTH-NOT: fence
; BOTH: ret;
define i64 @relaxed_update(ptr %p, i64 %x) {
  %r = atomicrmw max ptr %p, i64 %x syncscope("device") monotonic
  ret i64 %r
}

; BOTH-LABEL: .func {{.*}} local_exchange(
; LLC: atom{{.*}}.local.cas
; OURS-NOT: atom
define i32 @local_exchange(ptr addrspace(5) %p) {
  %pair = cmpxchg ptr addrspace(5) %p, i32 1, i32 2 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 0
  ret i32 %r
}
