// The last block reads results that were not published.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__device__ unsigned arrived;
__global__ void finish(const int *in, int *partial, int *out) {
  partial[blockIdx.x] = in[blockIdx.x] * 2;
  PICK(, __threadfence());
  if (atomicInc(&arrived, gridDim.x - 1) != gridDim.x - 1)
    return;
  __threadfence();
  int sum = 0;
  for (int b = 0; b < gridDim.x; ++b)
    sum += partial[b];
  *out = sum;
}

void run(const int *in, int *partial, int *out) { finish<<<16, 1>>>(in, partial, out); }
