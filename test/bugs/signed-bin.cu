// A signed character indexes the bins. Invented input does not show it.
// RUN: %exits 1 %{validate} --arg 'text=[256]:random(-9,9)' --arg 'out=[256]' 2>&1 \
// RUN:   | grep out-of-bounds
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void letters(const signed char *text, int *out) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[PICK(, (unsigned char))text[threadIdx.x]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

void run(const signed char *text, int *out) { letters<<<1, 256>>>(text, out); }
