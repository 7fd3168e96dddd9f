// A load of four floats passes the end.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void copy(const float *in, float *out, int n) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (PICK(i < n, i + 3 < n))
    *(float4 *)(out + i) = *(const float4 *)(in + i);
  else
    for (; i < n; ++i)
      out[i] = in[i];
}

void run(const float *in, float *out, int n) { copy<<<(n + 511) / 512, 128>>>(in, out, n); }
