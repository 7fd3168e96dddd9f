// Cooperation, clusters and the limit on registers reach the launch. Each
// kernel here fails or is refused without them. Clusters need sm_90.
// RUN: cuda2ir validate %s --device=gpu -maxrregcount=64 -Xptxas -O2,-dlcm=cg | FileCheck %s
// CHECK-DAG: together: match
// CHECK-DAG: unlaunched: match
// CHECK-DAG: clustered: match
// CHECK-DAG: hungry: match
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void together(float *a, float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] *= 2;
  cg::this_grid().sync();
  if (i < n)
    b[i] = a[n - 1 - i];
}

__global__ void unlaunched(float *a) {
  cg::this_grid().sync();
  a[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

__global__ void clustered(int *out) {
#if __CUDA_ARCH__ >= 900
  if (cg::this_cluster().num_blocks() != 4)
    __trap();
#endif
  out[blockIdx.x] = 1000;
}

__global__ void hungry(float *v) {
  float a[100];
#pragma unroll
  for (int i = 0; i < 100; ++i)
    a[i] = v[i * 1024 + threadIdx.x];
#pragma unroll 1
  for (int t = 0; t < 2; ++t)
#pragma unroll
    for (int i = 0; i < 100; ++i)
      a[i] *= a[(i + 1) % 100];
#pragma unroll
  for (int i = 0; i < 100; ++i)
    v[i * 1024 + threadIdx.x] = a[i];
}

void run(float *a, float *b, int *out, int n) {
  void *args[] = {&a, &b, &n};
  cudaLaunchCooperativeKernel(together, (n + 127) / 128, 128, args);

  cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
  size.val.clusterDim = {4, 1, 1};
  cudaLaunchConfig_t config = {8, 1, 0, nullptr, &size, 1};
  cudaLaunchKernelEx(&config, clustered, out);

  float *v;
  cudaMalloc(&v, 100 * 1024 * sizeof(float));
  hungry<<<1, 1024>>>(v);
}
