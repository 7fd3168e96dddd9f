// The device's limits, launches that a GPU refuses, and sticky errors.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu -arch=sm_90 %s -o %t
// RUN: env CUDA2IR_CPU=--multiprocessors=3 %t 2>&1 | FileCheck %s

#include "Inputs/expect.h"

#include <cassert>
#include <cooperative_groups.h>
#include <cstring>

namespace cg = cooperative_groups;

__global__ void __launch_bounds__(128) small() {}
__global__ void last(int *Out, int Index) {
  extern __shared__ int Words[];
  Words[Index] = 3;
  *Out = Words[Index];
}
__global__ void reverse(int *V) {
  V[blockIdx.x] = blockIdx.x;
  cg::this_grid().sync();
  V[gridDim.x + blockIdx.x] = V[gridDim.x - 1 - blockIdx.x];
}
__global__ void ranks(int *V) { V[blockIdx.x] = cg::this_cluster().block_rank(); }
__global__ void positive(int X) { assert(X > 0); }

int main() {
  cudaDeviceProp Device;
  OK(cudaGetDeviceProperties(&Device, 0));
  EXPECT(Device.major == 9 && Device.minor == 0);
  EXPECT(Device.sharedMemPerBlockOptin == 227 * 1024);
  EXPECT(Device.multiProcessorCount == 3);
  int *V, Blocks;
  OK(cudaMalloc(&V, 64));

  // CHECK: warning: small<<<1, 2048>>> fails with cudaErrorInvalidConfiguration, {{.*}} [block-too-large]
  small<<<1, 2048>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  // CHECK: [empty-launch]
  small<<<0, 32>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  // CHECK: [exceeds-launch-bounds]
  small<<<1, 256>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);

  // CHECK: may have 49152 bytes of dynamic shared memory [shared-memory-too-large]
  last<<<1, 1, 100000>>>(V, 24999);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  auto Most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  FAILS(cudaFuncSetAttribute(last, Most, 300000), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(last, Most, 100000));
  last<<<1, 1, 100000>>>(V, 24999);
  EXPECT(fetch(V) == 3);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, last, 32, 100000));
  EXPECT(Blocks == 2);

  void *Arguments[] = {&V};
  OK(cudaLaunchCooperativeKernel((void *)reverse, 4, 1, Arguments));
  EXPECT(fetch(V + 4) == 3 && fetch(V + 7) == 0);
  // CHECK: the device holds 6 such blocks at once
  FAILS(cudaLaunchCooperativeKernel((void *)reverse, 7, 1024, Arguments),
        cudaErrorCooperativeLaunchTooLarge);

  cudaLaunchAttribute Cluster = {cudaLaunchAttributeClusterDimension};
  Cluster.val.clusterDim = {3, 1, 1};
  cudaLaunchConfig_t Config = {6, 1, 0, 0, &Cluster, 1};
  OK(cudaLaunchKernelEx(&Config, ranks, V));
  EXPECT(fetch(V + 3) == 0 && fetch(V + 5) == 2);
  // CHECK: [cluster-mismatch]
  Config.gridDim = 4;
  FAILS(cudaLaunchKernelEx(&Config, ranks, V), cudaErrorInvalidClusterSize);

  // CHECK: cuda2ir: launch 4, positive<<<1, 1>>>, {{.*}}X > 0
  positive<<<1, 1>>>(0);
  OK(cudaGetLastError());
  EXPECT(cudaDeviceSynchronize() == cudaErrorAssert);
  EXPECT(cudaGetLastError() == cudaErrorAssert);
  EXPECT(cudaMalloc(&V, 4) == cudaErrorAssert);
  EXPECT(!strcmp(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert"));
  OK(cudaDeviceReset());
  positive<<<1, 1>>>(1);
  OK(cudaDeviceSynchronize());
  // CHECK: cuda2ir: 0 errors, 6 warnings
}
