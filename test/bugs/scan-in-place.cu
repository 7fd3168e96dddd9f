// A scan reads and writes in one step.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void scan(int *v) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = v[t];
  for (int d = 1; d < 128; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    PICK(, __syncthreads());
    s[t] += left;
  }
  v[t] = s[t];
}

void run(int *v) { scan<<<1, 128>>>(v); }
