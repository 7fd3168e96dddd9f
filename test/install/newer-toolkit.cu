// CUDA 13.5 leaves to the compiler what older headers write as PTX. Under whichever toolkit is
// here, those functions must give what the public ones give.

// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --block 32 --grid 1 --kernel same \
// RUN:   --arg 'in=[128]:random(-2000000000,2000000000)' --arg 'out=[32]'

#include <cassert>

extern "C" {
__device__ unsigned __nv_activemask_impl();
__device__ int __nv_idp4a_s_s_impl(int, int, int);
__device__ unsigned __nv_idp2a_hi_u_u_impl(unsigned, unsigned, unsigned);
__device__ unsigned __nv_fshl_wrap_impl(unsigned, unsigned, unsigned);
__device__ unsigned __nv_fshr_clamp_impl(unsigned, unsigned, unsigned);
__device__ signed char __nv_ldg_sc_impl(const signed char *);
__device__ unsigned long __nv_ldg_ul_impl(const unsigned long *);
__device__ void __nv_ldg_s4_impl(const short4 *, short4 *);
__device__ void __nv_ldg_f4_impl(const float4 *, float4 *);
}

// CHECK-LABEL: .entry _Z4same
__global__ void same(const int *in, unsigned *out) {
  in += 4 * threadIdx.x;
  out[threadIdx.x] = __nv_activemask_impl();
  unsigned a = in[0], b = in[1], n = in[2] & 63;
  assert(__nv_idp4a_s_s_impl(a, b, n) == __dp4a(int(a), int(b), int(n)));
  assert(__nv_idp2a_hi_u_u_impl(a, b, n) == __dp2a_hi(a, b, n));
  // These take the high word first.
  assert(__nv_fshl_wrap_impl(a, b, n) == __funnelshift_l(b, a, n));
  assert(__nv_fshr_clamp_impl(a, b, n) == __funnelshift_rc(b, a, n));

  assert(__nv_ldg_sc_impl((const signed char *)in) == (signed char)a);
  assert(__nv_ldg_ul_impl((const unsigned long *)in) == ((unsigned long)b << 32 | a));
  short4 s;
  __nv_ldg_s4_impl((const short4 *)in, &s);
  assert(s.x == short(a) && s.y == short(a >> 16) && s.z == short(b) && s.w == short(b >> 16));
}

// CHECK-LABEL: .entry _Z4copy
// CHECK: ld.global.nc.v4.f32
__global__ void copy(const float4 *in, float4 *out) { __nv_ldg_f4_impl(in, out); }
