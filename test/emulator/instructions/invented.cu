// Invented values that only pass through a copy do not excuse a finding.
// RUN: %exits 1 cuda2ir validate --device=cpu -arch=sm_80 %s --grid 1 --block 64 | FileCheck %s

#include <cuda_pipeline.h>

__global__ void computes(const float *in, float *out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);
  // CHECK: invented.cu:[[@LINE+1]]:{{.*}} error: {{.*}} [unfinished-copy]
  out[threadIdx.x] = tile[threadIdx.x];
}

__global__ void indexes(const unsigned *in, float *out) {
  __shared__ unsigned tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);
  // CHECK: invented.cu:[[@LINE+1]]:{{.*}} warning: {{.*}} values that cuda2ir invented [unfinished-copy]
  atomicAdd(&out[tile[threadIdx.x] % 64], 1);
}
