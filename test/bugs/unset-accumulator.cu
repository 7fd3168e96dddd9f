// The sum has no first value.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[uninitialized-read\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void rowSums(const float *m, float *out, int rows, int columns) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows)
    return;
  float sum PICK(, = 0);
  for (int c = 0; c < columns; ++c)
    sum += m[r * columns + c];
  out[r] = sum;
}

void run(const float *m, float *out, int rows, int columns) {
  rowSums<<<(rows + 31) / 32, 32>>>(m, out, rows, columns);
}
