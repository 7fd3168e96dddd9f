// Blocks add to one total without an atomic.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void dot(const int *a, const int *b, int *total, int n) {
  int sum = 0;
  for (int i = blockIdx.x; i < n; i += gridDim.x)
    sum += a[i] * b[i];
  PICK(*total += sum, atomicAdd(total, sum));
}

void run(const int *a, const int *b, int *total, int n) { dot<<<8, 1>>>(a, b, total, n); }
