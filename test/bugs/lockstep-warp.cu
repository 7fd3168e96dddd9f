// A warp is assumed to run in lockstep.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void warpSum(const int *in, int *out) {
  __shared__ int s[32];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int step = 16; step; step /= 2) {
    PICK(, __syncwarp());
    if (t < step)
      s[t] += s[t + step];
  }
  if (!t)
    *out = s[0];
}

void run(const int *in, int *out) { warpSum<<<1, 32>>>(in, out); }
