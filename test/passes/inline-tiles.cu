// A function that works on a tile is inlined at each call, which frees the tile
// from memory. One that asks not to be is not.
// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s --implicit-check-not=alloca
// RUN: cuda2ir %s -arch=sm_90 -DHOW=__noinline__ | FileCheck %s --check-prefix=CALLED
// CHECK: define {{.*}} @twice(
// CALLED: alloca [192 x float]

#ifndef HOW
#define HOW
#endif

static HOW __device__ void update(float *tile, const float *in, int n) {
  for (int k = 0; k < n; ++k)
#pragma unroll
    for (int i = 0; i < 192; ++i)
      tile[i] = tile[i] * in[k + i] + in[k * i] / 4;
}

extern "C" __global__ void twice(float *out, const float *in, int n) {
  float tile[192] = {};
  update(tile, in, n);
  __syncthreads();
  update(tile, out, n);
  for (int i = 0; i < 192; ++i)
    out[i] = tile[i];
}
