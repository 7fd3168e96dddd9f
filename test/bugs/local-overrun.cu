// A window of five goes into an array of four.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void windowMax(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 4 >= n)
    return;
  float window[PICK(4, 5)], best = 0;
  for (int k = 0; k <= 4; ++k)
    window[k] = in[i + k];
  for (int k = 0; k <= 4; ++k)
    best = fmaxf(best, window[k]);
  out[i] = best;
}

void run(const float *in, float *out, int n) { windowMax<<<(n + 63) / 64, 64>>>(in, out, n); }
