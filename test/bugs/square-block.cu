// A block of 64 by 64 has too many threads.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[block-too-large\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void clear(float *m, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n)
    m[y * n + x] = 1;
}

void run(float *m, int n) {
  const int side = PICK(64, 16);
  clear<<<dim3((n + side - 1) / side, (n + side - 1) / side), dim3(side, side)>>>(m, n);
}
