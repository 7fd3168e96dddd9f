// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid=1 --block=1

#include "Inputs/Known.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

extern "C" __global__ void rounding(int *done) {
  float one = opaque(1.f), tiny = opaque(0x1p-100f);
  assert(bits(__fadd_ru(one, tiny)) == 0x3f800001);
  assert(bits(__fmaf_rz(tiny, -tiny, one)) == 0x3f7fffff);
  assert(bits(__fsub_rd(one, one)) == 0x80000000);
  assert(bits(__fdiv_rd(one, 3)) == 0x3eaaaaaa);
  assert(__dadd_ru(one, tiny) == 1 + 0x1p-52);
  assert(__ull2float_rz(opaque(~0ull)) == 0x1.fffffep63f);
  assert(__float2int_rn(opaque(2.5f)) == 2);
  assert(fabsf(expf(one) - 2.7182818f) < 1e-6f);
  assert(fabsf(__sinf(one) - 0.84147098f) < 1e-6f);
  done[threadIdx.x] = -1;
}

extern "C" __global__ void edges(int *done) {
  float nan = real(0xffc00001), zero = opaque(0.f);
  assert(bits(nan + 1) == 0x7fffffff);
  assert(fminf(nan, opaque(2.f)) == 2);
  assert(bits(fminf(zero, opaque(-0.f))) == 0x80000000);
  assert(int(opaque(3e9f)) == 0x7fffffff && int(nan) == 0);
  assert(PTX("div.u32 %0, %1, %2;", opaque(7), opaque(0)) == ~0u);
  // C++ leaves these undefined. A CPU would wrap the count, and trap.
  assert(opaque(opaque(1u << 31) << opaque(32)) == 0);
  assert(opaque(opaque(7u) / opaque(0u)) == ~0u);
  assert(opaque(opaque(int(1u << 31)) / opaque(-1)) == int(1u << 31));
  assert((opaque(__int128(-21)) << 70) / opaque(__int128(7) << 68) == -12);
  done[threadIdx.x] = -1;
}

extern "C" __global__ void narrow(int *done) {
  assert(__half_as_ushort(__float2half(opaque(65520.f))) == 0x7c00);
  assert(__half_as_ushort(__float2half_rz(opaque(1e9f))) == 0x7bff);
  assert(__half2float(__float2half(opaque(0x1.8p-24f))) == 0x1p-23f);
  __half2 sum = __floats2half2_rn(opaque(1.f), 2048) + __floats2half2_rn(2, 1);
  assert(__low2float(sum) == 3 && __high2float(sum) == 2048);
  assert(__hgt(hexp(__float2half(opaque(1.f))), __float2half(2.7f)));
  // The product is a tie, which only the tiny addend breaks.
  assert(float(__hfma(__nv_bfloat16(opaque(7.f)), __nv_bfloat16(37.f),
                      __nv_bfloat16(-0x1p-100f))) == 258);
  assert(float(__nv_fp8_e4m3(opaque(1000.f))) == 448);
  __bf16 product = opaque(1.f);
  for (int i = opaque(0); i < 3; ++i)
    product *= __bf16(3);
  assert(float(product) == 27);
  done[threadIdx.x] = -1;
}
