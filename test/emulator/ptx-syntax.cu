// RUN: cuda2ir validate %s -arch=sm_80 --device=cpu --grid=1 --block=1

#include "Inputs/Known.h"

extern "C" __global__ void syntax(int *done) {
  // An inner register hides an outer one.
  assert(PTX("{ .reg .b32 t; mov.b32 t, 1; { .reg.b32 t; mov.b32 t, 2; }"
             "add.s32 %0, t, %1; } // comment\n /* ; */", 10) == 11);
  assert(PTX("{ .reg .pred p, q; setp.lt.s32 p|q, %1, -1; @p mov.u32 %0, 1;"
             "@q mov.u32 %0, 2; @!q add.u32 %0, %0, 0x10U; }", -5) == 17);
  assert(PTX("{ .reg .b16 h<2>; mov.b32 {h0, h1}, %1; mov.b32 %0, {h1, h0}; }",
             0x12345678) == 0x56781234);
  assert(PTX("fma.rn.f32 %0, %1, 0f40000000, -1.5e+0;", bits(3)) == bits(4.5));
  assert(PTX("{ .reg .pred p; .reg .u32 n, s; mov.u32 n, %1; mov.u32 s, 0;"
             "again: add.u32 s, s, n; sub.u32 n, n, 1; setp.ne.u32 p, n, 0;"
             "@p bra again; mov.u32 %0, s; }", 10) == 55);

  // Tied operands, and a carry from one statement to the next.
  unsigned low = opaque(~0u), high = 7;
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "n"(2));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(high));
  assert(low == 1 && high == 8);

  long long wide = opaque(1ll << 40);
  asm("add.s64 %0, %0, %1;" : "+l"(wide) : "n"(-1));
  assert(wide == (1ll << 40) - 1);
  done[threadIdx.x] = -1;
}

extern "C" __global__ void integers(int *done) {
  assert(PTX("bfe.s32 %0, %1, %2, %3;", 0xabcd, 4, 8) == 0xffffffbc);
  assert(PTX("bfi.b32 %0, %1, %2, %3, %4;", 0xff, 1, 28, 8) == 0xf0000001);
  assert(PTX("bfind.s32 %0, %1;", -256) == 7);
  assert(PTX("prmt.b32 %0, %1, %2, %3;", 0x83020100, 0x07060504, 0xb751) ==
         0xff070501);
  assert(PTX("lop3.b32 %0, %1, %2, %3, 0xca;", 0xff00, 0x1234, 0x5678) == 0x1278);
  assert(PTX("shr.s32 %0, %1, %2;", -8, 100) == ~0u);
  assert(PTX("mad.hi.u32 %0, %1, %2, %3;", 1 << 31, 6, 1) == 4);
  assert(PTX("sub.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0;", 5, 3) == 1);
  assert(PTX("cvt.sat.s8.s32 %0, %1;", -300) == -128u);
  assert(__funnelshift_lc(opaque(5), 9, 40) == 5);
  assert(__dp4a(opaque(0x01ff0203), 0x04050607, 100) == 132);
  assert(__vaddss4(opaque(0x7f80017f), 0x01ff01ff) == 0x7f80027e);
  assert(__vcmpgtu2(opaque(0x80000001), 0x7fff0002) == 0xffff0000);
  done[threadIdx.x] = -1;
}
