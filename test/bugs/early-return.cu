// Threads beyond the end leave their shared cells unset.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[uninitialized-read\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void blockMax(const float *in, float *out, int n) {
  __shared__ float s[128];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  if (PICK(i >= n, false))
    return;
  s[t] = i < n ? in[i] : -1e30f;
  __syncthreads();
  if (t)
    return;
  float best = s[0];
  for (int j = 1; j < 128; ++j)
    best = fmaxf(best, s[j]);
  out[blockIdx.x] = best;
}

void run(const float *in, float *out, int n) { blockMax<<<(n + 127) / 128, 128>>>(in, out, n); }
