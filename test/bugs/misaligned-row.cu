// Rows of any length are read as float2. Invented input does not show it.
// RUN: %exits 1 %{validate} --arg rows=9 --arg columns=5 --arg 'm=[45]' --arg 'out=[9]' 2>&1 \
// RUN:   | grep misaligned-access
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void firstPairs(const float *m, float *out, int rows, int columns) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows)
    return;
  const float *row = m + r * columns;
  float2 pair = PICK(*(const float2 *)row, make_float2(row[0], row[1]));
  out[r] = pair.x + pair.y;
}

void run(const float *m, float *out, int rows, int columns) {
  firstPairs<<<(rows + 63) / 64, 64>>>(m, out, rows, columns);
}
