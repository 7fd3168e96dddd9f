// A stencil overwrites what its neighbours read.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void relax(float *u, float *next, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1)
    PICK(u, next)[i] = (u[i - 1] + u[i + 1]) / 2;
}

void run(float *u, float *next, int n) { relax<<<(n + 127) / 128, 128>>>(u, next, n); }
