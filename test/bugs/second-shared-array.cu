// Only one of two dynamic arrays has room.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void pairs(const float *in, float *out) {
  extern __shared__ float s[];
  float *squares = s + blockDim.x;
  int t = threadIdx.x;
  s[t] = in[t];
  squares[t] = s[t] * s[t];
  __syncthreads();
  out[t] = s[t ^ 1] + squares[t ^ 1];
}

void run(const float *in, float *out) { pairs<<<1, 64, PICK(1, 2) * 64 * sizeof(float)>>>(in, out); }
