// The last elements get no thread.
// RUN: %{validate} 2>&1 | grep 'warning: .*\[unwritten-output\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void square(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i] * in[i];
}

void run(const float *in, float *out, int n) { square<<<PICK(n, (n + 255)) / 256, 256>>>(in, out, n); }
