// CUDA 13.5's sines and cosines of whole turns. An older ptxas cannot assemble them.

// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// RUN: cuda2ir validate %s --device=cpu --block 64 --grid 1 --arg 'out=[64]' | grep ': match: '

#include <cassert>

extern "C" {
__device__ float __sin2pif(float) noexcept;
__device__ float __cos2pif(float) noexcept;
__device__ void __sincos2pif(float, float *, float *) noexcept;
}

// CHECK-DAG: sin.approx.2pi.ftz.f32
// CHECK-DAG: cos.approx.2pi.ftz.f32
__global__ void turns(float *out) {
  float x = threadIdx.x / 12.0f - 2, sine, cosine;
  __sincos2pif(x, &sine, &cosine);
  assert(sine == __sin2pif(x) && cosine == __cos2pif(x));
  assert(fabsf(sine - sinpif(2 * x)) < 1e-5f && fabsf(cosine - cospif(2 * x)) < 1e-5f);
  out[threadIdx.x] = sine + cosine;
}
