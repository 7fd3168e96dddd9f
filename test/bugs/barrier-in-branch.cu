// Half of a warp skips the barrier and goes on to another.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[divergent-barrier\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void shift(float *v) {
  __shared__ float s[64];
  int t = threadIdx.x;
  s[t] = v[t];
  if (PICK(t % 2, true))
    __syncthreads();
  float next = s[(t + 2) % 64];
  __syncthreads();
  v[t] = next;
}

void run(float *v) { shift<<<1, 64>>>(v); }
