// Correct kernels that read an unset value and then drop it.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 1 %t keep 2>&1 | FileCheck %s

#include "Inputs/expect.h"

#include <cuda_fp16.h>

struct Parameters {
  float *Out;
  unsigned Set, Kept;
};

// The parameters are read right after the unset value, and are not unset.
__global__ void convert(const __grid_constant__ Parameters Given) {
  __shared__ __half Tile[32];
  if (threadIdx.x < Given.Set)
    Tile[threadIdx.x] = __float2half(2);
  // CHECK: unset.cu:[[#@LINE+1]]:{{.*}} thread (3, 0, 0) reads offset 6 of 'Tile'
  float Value = __half2float(Tile[threadIdx.x]);
  Given.Out[threadIdx.x] = threadIdx.x < Given.Kept ? Value : 0;
  // CHECK: 1 error,
}

int main(int Count, char **) {
  float *Out, Host[32];
  OK(cudaMalloc(&Out, sizeof Host));
  convert<<<1, 32>>>({Out, 3, Count > 1 ? 4u : 3u});
  OK(cudaMemcpy(Host, Out, sizeof Host, cudaMemcpyDefault));
  EXPECT(Host[2] == 2 && Host[4] == 0);
  OK(cudaFree(Out));
}
