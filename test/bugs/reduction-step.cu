// The tree's steps have no barrier between them.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void total(const float *in, float *out, int n) {
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int step = 128; step; step /= 2) {
    if (t < step)
      s[t] += s[t + step];
    PICK(, __syncthreads());
  }
  if (!t)
    out[blockIdx.x] = s[0];
}

void run(const float *in, float *out, int n) { total<<<(n + 255) / 256, 256>>>(in, out, n); }
