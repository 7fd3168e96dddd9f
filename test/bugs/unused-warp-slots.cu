// All 32 slots are summed, though the block has four warps.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[uninitialized-read\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void blockSum(const float *in, float *out) {
  __shared__ float partial[32];
  int t = threadIdx.x;
  float v = in[t];
  for (int d = 16; d; d /= 2)
    v += __shfl_xor_sync(~0u, v, d);
  if (t % 32 == 0)
    partial[t / 32] = v;
  __syncthreads();
  if (t < 32) {
    v = PICK(true, t < blockDim.x / 32) ? partial[t] : 0;
    for (int d = 16; d; d /= 2)
      v += __shfl_xor_sync(~0u, v, d);
    if (!t)
      *out = v;
  }
}

void run(const float *in, float *out) { blockSum<<<1, 128>>>(in, out); }
