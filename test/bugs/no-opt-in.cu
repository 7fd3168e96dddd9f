// The launch asks for 64 KiB of shared memory without opting in.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[shared-memory-too-large\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void stage(float *v) {
  extern __shared__ float s[];
  s[threadIdx.x * 64] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = s[(255 - threadIdx.x) * 64];
}

void run(float *v) {
  PICK(, cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
  stage<<<1, 256, 65536>>>(v);
}
