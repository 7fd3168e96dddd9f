// The last block runs past the end.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (PICK(true, i < n))
    y[i] += a * x[i];
}

void run(const float *x, float *y, int n) { saxpy<<<(n + 127) / 128, 128>>>(2, x, y, n); }
