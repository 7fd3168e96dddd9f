// One thread publishes a value, and the others do not wait.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void normalize(float *m, int columns) {
  __shared__ float scale;
  float *row = m + blockIdx.x * columns;
  if (threadIdx.x == 0)
    scale = 1 / (2 + fabsf(row[0]));
  PICK(, __syncthreads());
  for (int j = threadIdx.x; j < columns; j += blockDim.x)
    row[j] *= scale;
}

void run(float *m, int rows, int columns) { normalize<<<rows, 96>>>(m, columns); }
