// The allocation lacks its sizeof.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void iota(double *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    v[i] = i;
}

double *run(int n) {
  double *v;
  cudaMalloc(&v, n * PICK(1, sizeof(double)));
  iota<<<(n + 255) / 256, 256>>>(v, n);
  return v;
}
