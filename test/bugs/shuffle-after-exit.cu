// A shuffle takes values from lanes that have left.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[warp-mask\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void warpSums(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (PICK(i >= n, false))
    return;
  float v = i < n ? in[i] : 0;
  for (int d = 16; d; d /= 2)
    v += __shfl_down_sync(~0u, v, d);
  if (i % 32 == 0 && i < n)
    out[i / 32] = v;
}

void run(const float *in, float *out, int n) { warpSums<<<(n + 63) / 64, 64>>>(in, out, n); }
