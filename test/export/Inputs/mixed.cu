// Uses much that older consumers spell differently, or lack.

#include <cuda_fp16.h>

struct Settings {
  int taps[5];
  float scale;
};
__device__ int table[4] = {3, 1, 4, 1};
__device__ int *second = &table[1];

__device__ __noinline__ int pick(Settings s, int i) { return s.taps[i % 5]; }
__device__ int bump(Settings s, int i) { return ++s.taps[i % 5]; }
__device__ int (*chosen[2])(Settings, int) = {pick, bump};

extern "C" __global__ void __launch_bounds__(64) mixed(Settings s, const float *in, int *out, unsigned *count) {
  __shared__ float tile[64];
  int i = threadIdx.x;
  tile[i] = in[i];
  __syncthreads();
  float v = tile[63 - i] * s.scale;
  int n = __syncthreads_count(v > 0) + __shfl_xor_sync(~0u, (int)(v * 1e10f), 1);
  n += min(i, 7) + abs(i - 9) + *second + pick(s, i) + __popc(__ballot_sync(~0u, v < 0));
  n += __half2float(__hadd(__float2half(v), __float2half(2.f))) + fabsf(__fdividef(v, 3.f)) + rintf(-v);
  n += (int)(((__int128)n << 70) / (i + 3) >> 64) + __funnelshift_l(n, i, 5);
  n += chosen[i % 2](s, i) * 100;
  n += chosen[1](s, i) * 10;
  atomicInc(count, 1000);
  atomicAdd_system(count + 1, 2);
  __threadfence();
  out[i] = n;
}
