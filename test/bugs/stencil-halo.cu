// The first thread reads before the array.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void smooth(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n - 1 && PICK(true, i > 0))
    out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

void run(const float *in, float *out, int n) { smooth<<<(n + 255) / 256, 256>>>(in, out, n); }
