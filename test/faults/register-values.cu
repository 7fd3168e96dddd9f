// The kernels assert the values that the faults in registers.ll would change. Only a GPU
// runs the PTX, in test/gpu/faults.test; here the CPU checks the assertions themselves.
// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 --arg 'out=[1024]'

#include <cassert>

using u64 = unsigned long long;

// Hides a value from LLVM and from ptxas.
template <class T> __device__ T hide(u64 *out, T x) {
  volatile T *slot = (T *)(out + 32 * threadIdx.x);
  *slot = x;
  return *slot;
}

__global__ void floatCount(u64 *out) {
  // The sum is a denormal whose bits are the thread's number.
  float sum = __uint_as_float(hide(out, threadIdx.x)) + hide(out, 0.0f);
  u64 count = __float_as_uint(sum);
  assert(hide(out, hide(out, u64(233)) << count) == u64(233) << threadIdx.x);
}

__global__ void upperHalf(u64 *out) {
  u64 *mine = out + 32 * threadIdx.x;
  mine[1] = hide(out, u64(0x70005));
  mine[2] = hide(out, u64(threadIdx.x));
  __syncthreads();
  unsigned word = hide(out, threadIdx.x & 1) ? *(unsigned *)(mine + 1) : *(signed char *)(mine + 2);
  short upper = word >> 16;
  assert(hide(out, short(upper ^ hide(out, short(0)))) == (threadIdx.x & 1 ? 7 : 0));
}

// Whether ptxas would lose a word depends on the registers that it picks, so the PTX is spelt out.
__global__ void packedHalves(u64 *out) {
  if (threadIdx.x)
    return;
  asm volatile(R"({
    .reg .pred p; .reg .b16 %%rsa, %%rsb, %%rsc, %%rsd, %%rse, %%rsf, s;
    .reg .b32 r, u, v; .reg .b64 g, a, b, c, x, y;
    cvta.to.global.u64 g, %0;
    ld.global.b64 a, [g];    cvt.u16.u64 %%rsa, a;
    shr.u64 x, a, 48;        cvt.u16.u64 %%rsb, x;
    ld.global.b64 b, [g+8];  cvt.u32.u64 r, b; mov.b32 {_, %%rsc}, r;
    shr.u64 x, b, 32;        cvt.u16.u64 %%rsd, x;
    ld.global.b64 c, [g+16]; cvt.u32.u64 r, c; mov.b32 {_, %%rse}, r;
    shr.u64 x, c, 32;        cvt.u16.u64 %%rsf, x;
    ld.global.b32 u, [g+72]; ld.global.b32 r, [g+80];
    setp.eq.b32 p, r, 1; @p bra Join; bar.sync 0; st.global.b32 [g+200], 0;
  Join:
    bar.sync 0;
    setp.eq.b32 p, u, 1; selp.b16 s, %%rsd, %%rse, p; cvt.u64.u16 x, s; st.global.b64 [g+256], x;
    cvt.u32.u16 r, %%rsb; shl.b32 r, r, 16; cvt.u32.u16 u, %%rsf; or.b32 u, r, u;
    cvt.u32.u16 r, %%rsb; shl.b32 r, r, 16; cvt.u32.u16 v, %%rsc; or.b32 v, r, v;
    cvt.u64.u32 x, v; shl.b64 x, x, 32; cvt.u64.u32 y, u; or.b64 x, x, y; st.global.b64 [g+272], x;
    cvt.u32.u16 r, %%rsd; shl.b32 r, r, 16; cvt.u32.u16 u, %%rse; or.b32 u, r, u;
    cvt.u32.u16 r, %%rse; shl.b32 r, r, 16; cvt.u32.u16 v, %%rsa; or.b32 v, r, v;
    cvt.u64.u32 x, v; shl.b64 x, x, 32; cvt.u64.u32 y, u; or.b64 x, x, y; st.global.b64 [g+288], x;
  })" ::"l"(out) : "memory");
  __threadfence();
  volatile unsigned short *halves = (unsigned short *)out;
  assert(halves[138] == halves[5] && halves[139] == halves[3]);
}
